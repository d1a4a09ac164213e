#pragma once

#include "analyzers/heap/flow/flow_graph.h"

namespace leakloop::flow {

// A node dominates another if every path from the root to the other goes through it. They are found
// in two phases:
//  1. A few rounds of hoisting (hoisting.h) move nodes up the tree, and drop the arcs that can no
//     longer matter. This reads memory mostly in order, and settles nearly all of a real heap.
//  2. Semi-NCA (semi_nca.h) settles the ends of the arcs that are left.
// The invariant is that the graph has the same dominators after each round, and that each parent
// has a lower number than its child. A graph with no arcs is its own dominator tree.
//
// Returns each node's immediate dominator. Throws std::length_error if over four
// billion words are needed for what hoisting leaves.
FlatArray<Number> find_dominators(FlowGraph graph);

}  // namespace leakloop::flow
