#pragma once

#include <span>
#include <vector>

#include "analyzers/heap/graph.h"
#include "support/bitmap.h"

namespace leakloop::heap {

// Finds what is strongly reachable, for questions that need no paths. It keeps no parents and no
// order, so it takes less time than a Search, and a copy of it is small.
class Flood {
 public:
  // Starts with `passed` behind it, and with the `parked` nodes reached.
  Flood(const Graph& graph, Bitmap passed, std::vector<NodeId> parked);

  // Goes on from the parked nodes, and parks again wherever it enters a gated loader's world.
  void spread(std::span<const LoaderId> gated);

  // The nodes reached and not parked.
  Bitmap passed() const;

 private:
  struct Found {
    std::vector<NodeId> next;
    std::vector<NodeId> parked;
  };

  void expand(std::span<const NodeId> nodes, const Bitmap& is_gated, Found& found);

  const Graph& graph_;
  Bitmap reached_;
  std::vector<NodeId> parked_;
};

}  // namespace leakloop::heap
