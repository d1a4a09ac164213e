#pragma once

// For a holder that nothing empties: whether something may yet stop the additions to it.

#include "analyzers/limits/survey.h"

namespace leakloop::limits {

// Whether an addition depends on the holder, a field or a call, in its method or in the callers
// that can be seen. The survey is widened to those callers.
bool adds_on_condition(Survey& survey);

}  // namespace leakloop::limits
