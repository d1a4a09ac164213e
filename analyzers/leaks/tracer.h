#pragma once

#include <vector>

#include "analyzers/leaks/pins.h"

namespace leakloop::leaks {

struct TraceRequest {
  std::vector<heap::LoaderId> candidates;
  bool needs_marks = false;  // A suspect must be stale, or share classes with several others.
  bool spares_those_in_use = false;  // Guess them from their holders, where no lives tell.
  bool with_each_path = false;       // A holding gets a path to each of its loaders.
  CodePlaces code;
};

// Finds out how every family is held, and every pin of the candidates that are not in use.
//
// A loader's world is the loader, its classes and their instances. One search goes through the heap
// in four phases, and each keeps what the one before has reached:
//  1. It stays out of the candidates' worlds. Each edge that crosses into one is a pin, and so is
//     each holder that another hides (hidden_pins.h).
//  2. It goes through those worlds, to the loaders that only another one holds (carriers.h).
//  3. It follows soft references, and
//  4. those of objects that wait for their finalizer. What these two reach is no leak.
// The pins then get their culprits (culprits.h) and their sites (site_search.h).
std::vector<Family> trace(const heap::Graph& graph, heap::Roots& roots, const Families& families,
                          const TraceRequest& request);

}  // namespace leakloop::leaks
