#pragma once

#include "analyzers/heap/flow/flow_graph.h"

namespace leakloop::flow {

// Turns each parent into the immediate dominator, with the Semi-NCA algorithm of Georgiadis.
// That waits for memory at each node, so it gets only the ends of the arcs and their ancestors.
void finish_with_semi_nca(FlowGraph& graph);

}  // namespace leakloop::flow
