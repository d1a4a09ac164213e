#pragma once

#include "analyzers/heap/flow/flow_graph.h"

namespace leakloop::flow {

// Makes the graph simpler and keeps its dominators, in a few passes that are mostly sequential.
//
// Each node moves up to its nearest ancestor in the new tree whose subtree in the old tree holds
// all its predecessors. An ancestor from under which nothing moved away has no other entrance, so
// it is the dominator of the nodes that stop there, and the arcs into those are dropped. Any other
// node that moved keeps the edge from its old parent, as an arc. Returns how many were dropped.
size_t hoist(FlowGraph& graph);

}  // namespace leakloop::flow
