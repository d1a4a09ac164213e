#pragma once

// What a dump that stands alone says of plain objects. It shows no growth, so it blames a holder
// only if the JVM wrote it on an OutOfMemoryError. Any other dump only lists its largest holders.

#include "analyzers/classes/code_places.h"
#include "analyzers/heap/graph.h"
#include "analyzers/model/result.h"

namespace leakloop::objects {

// `analysis` has what is known of the dump's loaders. Where those explain the dump, the objects are
// not looked at.
void complete_analysis(const heap::Graph& graph, const classes::CodePlaces& code,
                       Analysis& analysis);

}  // namespace leakloop::objects
