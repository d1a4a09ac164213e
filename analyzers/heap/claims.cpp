#include "analyzers/heap/claims.h"

#include <algorithm>
#include <utility>

#include "support/parallel.h"

namespace leakloop::heap {

Claims::Claims(Territory& territory)
    : territory_(territory),
      // Not a power of two, or the zones' ends would compete for one set of the cache.
      capacity_((size_t{1} << territory.zone_bits) / 16 / std::max(2U, thread_count()) + 24),
      waiting_(Territory::kZones * capacity_ + kSlack) {}

// No branch depends on memory, so that the cache misses overlap.
void Claims::settle(size_t zone, Level& next) {
  const std::span<Edge> edges =
      waiting_.span().subspan(zone * capacity_, std::exchange(counts_[zone], 0));
  size_t open = 0;
  for (const Edge edge : edges) {
    edges[open] = edge;
    open += territory_.reached.test(edge.to) ? 0 : 1;
  }
  if (open == 0) return;

  constexpr size_t kLookAhead = 64;
  const std::scoped_lock lock(territory_.locks[zone]);
  NodeId* parents = territory_.parents.data();
  size_t won = 0;
  for (size_t index = 0; index < open; ++index) {
    const NodeId coming = edges[std::min(index + kLookAhead, open - 1)].to;
    territory_.parents.prefetch(coming);
    next.wide().prefetch(coming);
    const Edge edge = edges[won] = edges[index];
    won += parents[edge.to] == kNull ? 1 : 0;
    parents[edge.to] =
        std::min(parents[edge.to] - 1, edge.from - 1) + 1;  // kNull wraps, and loses.
  }
  next.add(edges.first(won));
}

}  // namespace leakloop::heap
