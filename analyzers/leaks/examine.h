#pragma once

// The two questions that leakloop asks of a dump.

#include <span>
#include <string>
#include <vector>

#include "analyzers/heap/graph.h"
#include "analyzers/leaks/code_places.h"
#include "analyzers/model/lives.h"
#include "analyzers/model/result.h"

namespace leakloop::leaks {

// What looks leaked in a dump that stands alone? `named` holds globs on type or family that pick
// the suspects by hand; if it is empty, marks and duplicate classes do.
Analysis analyze(const heap::Graph& graph, std::span<const std::string> named,
                 const CodePlaces& code = {});

// How are all families held, and what pins their old loaders? Families that fit a glob of `ignored`
// get no pins.
std::vector<Family> examine(const heap::Graph& graph, const Lives& lives,
                            std::span<const std::string> ignored, const CodePlaces& code = {});

}  // namespace leakloop::leaks
