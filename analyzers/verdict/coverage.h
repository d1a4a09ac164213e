#pragma once

// How far a run looked, and whether that is far enough for a pass.

#include <optional>

#include "analyzers/verdict/evidence.h"
#include "analyzers/verdict/policy.h"
#include "analyzers/verdict/reason.h"

namespace leakloop::verdict {

// Why a run that found no leak still cannot pass, if it cannot.
std::optional<Ground> lack_of_coverage(const Evidence& evidence, const Policy& policy);

// Whether the first builds had so little to do that more of them could show no leak.
bool is_futile(const Evidence& evidence, const Policy& policy);

// The generations that the run saw, for how long, and how rare a leak it could have missed.
ground::Acquitted coverage_of(const Evidence& evidence, const Policy& policy);

}  // namespace leakloop::verdict
