#pragma once

#include "analyzers/heap/flow/flow_graph.h"

namespace leakloop::flow {

// The ends of the arcs and their ancestors, numbered anew along a depth-first tree.
struct DepthFirstPart {
  FlowGraph graph;              // Its arcs are sorted by target.
  FlatArray<Number> originals;  // By the new number.
};

DepthFirstPart search_depth_first(const FlowGraph& whole);

}  // namespace leakloop::flow
