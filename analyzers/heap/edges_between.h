#pragma once

#include <vector>

#include "analyzers/heap/graph.h"
#include "support/bitmap.h"

namespace leakloop::heap {

// Every strong edge from a node in `sources` to one in `targets`, in the order of the sources.
std::vector<Edge> edges_between(const Graph& graph, const Bitmap& sources, const Bitmap& targets);

}  // namespace leakloop::heap
