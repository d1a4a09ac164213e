#pragma once

#include "analyzers/heap/flow/flow_graph.h"

namespace leakloop::flow {

// Each node's immediate dominator, which has a lower number. Throws std::length_error if over four
// billion words are needed for what hoisting leaves.
FlatArray<Number> find_dominators(FlowGraph graph);

}  // namespace leakloop::flow
