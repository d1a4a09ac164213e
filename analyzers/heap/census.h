#pragma once

// The objects of a dump by class, reachable or not.

#include <functional>
#include <string>
#include <vector>

#include "analyzers/heap/graph.h"

namespace leakloop::heap {

struct ClassTotal {
  int64_t objects = 0;
  int64_t bytes = 0;
};

std::vector<ClassTotal> count_objects(const Dump& dump);

// `is_wanted` is asked for the name of each class.
std::vector<NodeId> instances_of(const Graph& graph,
                                 const std::function<bool(const std::string&)>& is_wanted);

}  // namespace leakloop::heap
