#pragma once

#include <bitset>
#include <vector>

#include "analyzers/heap/graph.h"
#include "support/bitmap.h"

namespace leakloop::heap {

// Finds the references into a few nodes. The graph has no reverse edges, so that takes a pass over
// the sources.
//
// Later passes are mostly spared. The heap is cut into zones, and for each piece of the sources the
// finder remembers the zones that it has seen them refer to. A piece that refers to no target's
// zone is not read again.
class EdgeFinder {
 public:
  explicit EdgeFinder(const Graph& graph);

  // Every strong edge from a node in `sources` to one in `targets`, in the order of the sources.
  std::vector<Edge> between(const Bitmap& sources, const Bitmap& targets);

 private:
  static constexpr size_t kPieceSize = 4096;
  static constexpr size_t kZones = 4096;
  using Zones = std::bitset<kZones>;

  const Graph& graph_;
  unsigned zone_bits_;
  Bitmap seen_;                     // The sources of all passes so far.
  std::vector<Zones> referred_to_;  // By the seen nodes of each piece.
};

}  // namespace leakloop::heap
