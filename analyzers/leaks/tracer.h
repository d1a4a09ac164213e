#pragma once

#include <vector>

#include "analyzers/leaks/pins.h"

namespace leakloop::leaks {

struct TraceRequest {
  std::vector<heap::LoaderId> candidates;
  bool needs_marks = false;  // A suspect must be stale, or share classes with several others.
  bool spares_those_in_use = false;  // Guess them from their holders, where no lives tell.
};

// Finds out how every family is held, and every pin of the candidates that are not in use.
//
// The search first stays out of the candidates' worlds: each edge that crosses into one is a pin.
// It then goes through those worlds, for the loaders that only another one holds, and at last
// over soft and finalizer references.
std::vector<Family> trace(const heap::Graph& graph, const Families& families,
                          const TraceRequest& request);

}  // namespace leakloop::leaks
