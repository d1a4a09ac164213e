#pragma once

#include "analyzers/heap/flow/flow_graph.h"

namespace leakloop::flow {

// Turns each parent into the immediate dominator, with the Semi-NCA algorithm of Georgiadis.
// That waits for memory at each node, so it gets only the ends of the arcs and their ancestors.
//
// It has three phases:
//  1. A depth-first search numbers those nodes anew.
//  2. From the highest number down, each node gets its semidominator: the lowest node from which a
//     path leads to it through higher nodes only. The invariant is that the forest holds exactly
//     the nodes above the current number, so that it can answer for any predecessor.
//  3. From the lowest number up, each node hangs under its nearest ancestor in the dominator tree
//     whose number is no higher than its semidominator's.
void finish_with_semi_nca(FlowGraph& graph);

}  // namespace leakloop::flow
