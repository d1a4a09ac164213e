#pragma once

// Who holds a heap's bytes, in terms that stay the same from dump to dump.

#include <optional>
#include <string>

#include "analyzers/heap/graph.h"
#include "analyzers/trend/growth.h"

namespace leakloop::trend {

// The retained size of each folded path that ends in a field of the application, with KiB as
// the count. Paths that hold less than a five-thousandth of the heap are left out.
std::vector<Amount> measure_holders(const heap::Graph& graph, Readings& holders);

// The significant ones, without those whose growth a longer path explains.
std::vector<Growth> find_growing_holders(const Readings& holders);

// The folded path through which most instances of the class are held; empty if none is.
std::string usual_holder(const heap::Graph& graph, const std::string& class_name);

}  // namespace leakloop::trend
