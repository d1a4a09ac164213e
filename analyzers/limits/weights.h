#pragma once

// Some caches bound the sum of their entries' weights, such as their bytes, and not their number.

#include <optional>

#include "analyzers/limits/survey.h"
#include "analyzers/model/limit.h"

namespace leakloop::limits {

// The size at which a holder of `size` entries that weigh `weight` is full, if later entries weigh
// as much as these.
Limit limit_at_weight(int64_t size, double weight, double most_weight);

// For a holder whose every addition raises a counter, and evicts once that counter passes a number.
std::optional<Limit> limit_by_weight(const Values& values, const Survey& survey, int64_t size);

}  // namespace leakloop::limits
