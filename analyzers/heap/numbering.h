#pragma once

#include <cstdint>
#include <span>

#include "analyzers/heap/flow/flow_graph.h"
#include "analyzers/heap/graph.h"

namespace leakloop::heap {

// What is strongly reachable, as a flow graph whose root stands above the GC roots.
struct Numbering {
  flow::FlowGraph graph;
  FlatArray<flow::Number> numbers;    // By node; zero for one that is not reached.
  FlatArray<NodeId> nodes;            // This and the next are by number.
  FlatArray<uint32_t> shallow_words;  // Of eight bytes.
};

// In this order `parents` never decreases, so that a pass over the tree reads in streams.
Numbering number_breadth_first(const Graph& graph, std::span<const NodeId> roots);

}  // namespace leakloop::heap
