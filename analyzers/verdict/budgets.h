#pragma once

// Growth that the samples show, and that no pin accounts for.

#include <vector>

#include "analyzers/verdict/evidence.h"
#include "analyzers/verdict/policy.h"
#include "analyzers/verdict/reason.h"

namespace leakloop::verdict {

// The growth that old loaders and pins of objects account for, and that so needs no note of its
// own.
struct Explained {
  bool counts = false;  // Of classes, threads and descriptors.
  bool cap = false;     // That metaspace is nearly full.
  bool heap = false;    // All of it. What a dump has measured of them is allowed for in any case.
  bool memory = false;  // Of the process.
  Cost<double> by_objects;  // For each iteration.
  // Dumps have been compared, so the pins speak for the heap's budget. A cache breaks none.
  bool heap_by_dumps = false;
};

// On classes and resources that grow, and on a cap that is too small.
std::vector<Note> growth_notes(const Evidence& evidence, const Policy& policy,
                               const Explained& explained);

// It has no overruns if each budget holds.
ground::BudgetsBroken broken_budgets(const Evidence& evidence, const Policy& policy,
                                     const Explained& explained);

// The same for one pin of plain objects.
ground::BudgetsBroken budgets_broken_by(const PinFacts& pin, const Policy& policy);

// Whether the run has budgets, and too few samples to check them.
bool lacks_samples_for_budgets(const Evidence& evidence, const Policy& policy);

}  // namespace leakloop::verdict
