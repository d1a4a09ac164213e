#pragma once

// For a holder that nothing empties: whether something may yet stop the additions to it.

#include "analyzers/limits/survey.h"

namespace leakloop::limits {

// Whether an addition depends on the holder or on anything else that may change, in its method or
// in the callers that can be seen. The survey is widened to those callers.
bool adds_on_condition(const Values& values, Survey& survey);

// Whether each addition to a map or a set has a key that cannot have occurred before: a counter, a
// UUID, or a new object of a class without `equals`.
bool adds_only_new_keys(const Values& values, const Survey& survey);

}  // namespace leakloop::limits
