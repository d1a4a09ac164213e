#pragma once

// When an assertion of harness/junit fails, it takes a dump in which a field marks its object.

#include <optional>

#include "analyzers/classes/code_places.h"
#include "analyzers/heap/graph.h"
#include "analyzers/model/result.h"

namespace leakloop::suite {

// What holds that object or loader; nothing if the dump is of no assertion.
std::optional<Analysis> explain_assertion(const heap::Graph& graph,
                                          const classes::CodePlaces& code);

}  // namespace leakloop::suite
