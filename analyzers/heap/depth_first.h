#pragma once

#include <cstdint>
#include <span>

#include "analyzers/heap/graph.h"

namespace leakloop::heap {

// A node's number in depth-first order. The artificial root above the GC roots has 0.
using Number = uint32_t;

// An edge between numbered nodes.
struct Arc {
  Number from;
  Number to;
};

// A depth-first tree over strong references.
struct DepthFirstTree {
  Number size = 1;
  FlatArray<Number> numbers;  // By node; zero for one that is not reached.
  FlatArray<NodeId> nodes;    // This and the next two are by number.
  FlatArray<Number> parents;
  FlatArray<uint32_t> shallow_words;  // Of eight bytes.
  FlatArray<Arc> other_arcs;          // The edges outside the tree, sorted by target.
};

DepthFirstTree search_depth_first(const Graph& graph, std::span<const NodeId> roots);

}  // namespace leakloop::heap
