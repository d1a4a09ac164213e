#pragma once

#include <cstdint>

#include "support/flat_array.h"

namespace leakloop::flow {

// A node. The root has 0.
using Number = uint32_t;

struct Arc {
  Number from;
  Number to;
};

// A spanning tree in which each parent has a lower number than its child, and the other edges,
// of which none leads to the root. With no arcs, the tree is the dominator tree.
struct FlowGraph {
  Number size() const { return static_cast<Number>(parents.size()); }

  FlatArray<Number> parents;
  FlatArray<Arc> arcs;
};

// The places that a subtree takes in preorder. Its root is at `first`.
struct Subtree {
  uint32_t first;
  uint32_t end;
};

FlatArray<Subtree> place_subtrees(const FlatArray<Number>& parents);

}  // namespace leakloop::flow
