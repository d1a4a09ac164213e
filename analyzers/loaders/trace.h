#pragma once

#include <vector>

#include "analyzers/classes/code_places.h"
#include "analyzers/heap/roots.h"
#include "analyzers/loaders/families.h"

namespace leakloop::loaders {

struct TraceRequest {
  std::vector<heap::LoaderId> candidates;
  bool needs_marks = false;  // To count as old, a loader must be stale or duplicate classes.
  bool spares_those_in_use = false;  // Guess them from their holders, where no lives tell.
  bool with_each_path = false;       // A holding gets a path to each of its loaders.
  classes::CodePlaces code;
};

// Finds out how every family is held, and every pin of the candidates that are not in use.
//
// A candidate is a loader that may
// be old. One search goes through the heap in four phases, and each keeps what the one before has
// reached:
//  1. It follows strong references from the roots, and parks wherever it enters a candidate's
//     world. What it has passed is the outside. Every edge from the outside to a parked node is a
//     pin, whether or not the search came that way. If a candidate turns out to be in use, its
//     world is opened and joins the outside, since it may pin older ones.
//  2. It opens the parked worlds, round by round. A loader that it meets only now is held by other
//     old loaders alone (carriers.h).
//  3. It follows soft references.
//  4. It follows the references of objects that wait for their finalizer.
//
// The invariant is that a loader is first reached in the phase of its strongest hold. So whatever
// phases 3 and 4 reach can still be collected, and is no leak.
//
// The tracer (pins/tracer.h) makes pins of the edges that the search has found. A dump omits the
// field by which a class holds its ClassValues. If loaders stay unreached, such maps are inferred
// and made roots (class_values.h), and the search starts again.
std::vector<Family> trace(const heap::Graph& graph, heap::Roots& roots, const Families& families,
                          const TraceRequest& request);

}  // namespace leakloop::loaders
