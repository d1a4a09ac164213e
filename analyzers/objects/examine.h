#pragma once

// Finds the routes at whose ends plain objects accumulate.
//
// 1. Each live object gets one path, the same in every dump (live_heap.h).
// 2. A walk down those paths counts the entries at the end of each route (stocktaking.h).
// 3. A route that has gained entries since the dump before, in holders that it already had, is a
//    pin. It gets its suspect and its lines (blame.h), its limit, and its cost (weighing.h).
//
// Only the tallies and the pins are kept, so nothing that is kept grows with the number of objects.

#include <span>

#include "analyzers/classes/code_places.h"
#include "analyzers/heap/graph.h"
#include "analyzers/model/dump_findings.h"

namespace leakloop::objects {

// `earlier` are the dumps before this one, in their order. The first dump has no pins.
ObjectFindings examine(const heap::Graph& graph, std::span<const heap::LoaderId> old_loaders,
                       std::span<const DumpFindings> earlier, const classes::CodePlaces& code);

// Gives pins from a run folder the paths that they have in the open dump, if it has their routes.
void trace_again(const heap::Graph& graph, std::span<const heap::LoaderId> old_loaders,
                 std::span<Pin* const> pins);

}  // namespace leakloop::objects
