#include "analyzers/heap/flood.h"

#include <utility>

#include "support/parallel.h"

namespace leakloop::heap {

Flood::Flood(const Graph& graph, Bitmap passed, std::vector<NodeId> parked)
    : graph_(graph), reached_(std::move(passed)), parked_(std::move(parked)) {
  reached_.set(kNull);  // So that a null reference needs no test of its own.
  for (const NodeId node : parked_) reached_.set(node);
}

void Flood::spread(std::span<const LoaderId> gated) {
  constexpr size_t kPieceSize = 4096;
  Bitmap is_gated(graph_.loaders().size());
  for (const LoaderId loader : gated) is_gated.set(index_of(loader));
  for (std::vector<NodeId> level = std::exchange(parked_, {}); !level.empty();) {
    std::vector<Found> pieces(piece_count(level.size(), kPieceSize));
    parallel_for_pieces(level.size(), kPieceSize, [&](size_t piece, size_t begin, size_t end) {
      Found found;
      expand(std::span(level).subspan(begin, end - begin), is_gated, found);
      pieces[piece] = std::move(found);
    });
    level.clear();
    for (const Found& found : pieces) {
      level.insert(level.end(), found.next.begin(), found.next.end());
      parked_.insert(parked_.end(), found.parked.begin(), found.parked.end());
    }
  }
}

// Runs on several threads at once.
void Flood::expand(std::span<const NodeId> nodes, const Bitmap& is_gated, Found& found) {
  for (size_t index = 0; index < nodes.size(); ++index) {
    graph_.prefetch_ahead(nodes, index);
    const NodeId node = nodes[index];
    if (is_gated.test(index_of(graph_.owner(node)))) {
      found.parked.push_back(node);
      continue;
    }
    graph_.for_each_strong(node, [&](NodeId target) {
      if (reached_.set_if_first(target)) found.next.push_back(target);
    });
  }
}

Bitmap Flood::passed() const {
  Bitmap nodes = reached_;
  nodes.reset(kNull);
  for (const NodeId node : parked_) nodes.reset(node);
  return nodes;
}

}  // namespace leakloop::heap
