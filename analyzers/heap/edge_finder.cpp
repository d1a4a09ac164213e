#include "analyzers/heap/edge_finder.h"

#include <bit>

#include "support/parallel.h"

namespace leakloop::heap {

EdgeFinder::EdgeFinder(const Graph& graph)
    : graph_(graph),
      zone_bits_(std::bit_width(graph.node_limit() / kZones)),
      seen_(graph.node_limit()),
      referred_to_(piece_count(graph.node_limit(), kPieceSize)) {}

std::vector<Edge> EdgeFinder::between(const Bitmap& sources, const Bitmap& targets) {
  Zones wanted;  // Targets are few, and unlike their bitmap this stays in the cache.
  targets.for_each([&](NodeId node) { wanted[node >> zone_bits_] = true; });
  const Bitmap unseen = sources.without(seen_);
  std::vector<std::vector<Edge>> pieces(referred_to_.size());
  parallel_for_pieces(graph_.node_limit(), kPieceSize, [&](size_t piece, size_t begin, size_t end) {
    Zones referred_to = referred_to_[piece];
    ((referred_to & wanted).any() ? sources : unseen).for_each(begin, end, [&](NodeId node) {
      graph_.for_each_strong(node, [&](NodeId target) {
        if (target == kNull) return;
        const size_t zone = target >> zone_bits_;
        referred_to[zone] = true;
        if (wanted[zone] && targets.test(target)) pieces[piece].push_back({node, target});
      });
    });
    referred_to_[piece] = referred_to;
  });
  seen_.add(sources);
  std::vector<Edge> edges;
  for (const std::vector<Edge>& piece : pieces)
    edges.insert(edges.end(), piece.begin(), piece.end());
  return edges;
}

}  // namespace leakloop::heap
