#pragma once

// Whether a collection gets all its entries as it is made, or may gain more for as long as it
// lives. Both functions widen the survey to the callers.

#include "analyzers/limits/survey.h"
#include "analyzers/model/limit.h"

namespace leakloop::limits {

Limit::Filling filling_of_holder(Survey& survey);

// For the collections that are the entries of the surveyed one.
Limit::Filling filling_of_entries(Survey& survey);

}  // namespace leakloop::limits
