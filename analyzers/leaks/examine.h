#pragma once

// The two questions that leakloop asks of a dump.

#include <span>
#include <string>
#include <vector>

#include "analyzers/heap/graph.h"
#include "analyzers/model/result.h"

namespace leakloop::leaks {

// What looks leaked in a dump that stands alone? `named` holds globs on type or family that pick
// the suspects by hand; if it is empty, marks and duplicate classes do.
Analysis analyze(const heap::Graph& graph, std::span<const std::string> named);

// How are all families held, and what pins the loaders of these types? `earlier` is the answer
// for the dump before, if there is one.
std::vector<Family> examine(const heap::Graph& graph, std::span<const std::string> types,
                            const std::vector<Family>* earlier);

}  // namespace leakloop::leaks
