#pragma once

// Growth that is no loader leak.

#include <vector>

#include "analyzers/verdict/evidence.h"
#include "analyzers/verdict/policy.h"
#include "analyzers/verdict/reason.h"

namespace leakloop::verdict {

// On classes and resources that grow, and on a cap that is too small. Where loaders pile up, they
// explain the heap and the cap.
std::vector<Note> growth_notes(const Evidence& evidence, const Policy& policy,
                               bool loaders_pile_up);

// It has no overruns if each budget holds.
ground::BudgetsBroken broken_budgets(const Evidence& evidence, const Policy& policy);

// Whether the run has budgets, and too few samples to check them.
bool lacks_samples_for_budgets(const Evidence& evidence, const Policy& policy);

}  // namespace leakloop::verdict
