#pragma once

// Finds the checks of a holder's size that look like a bound, for where none can be proven.

#include "analyzers/limits/reading.h"
#include "analyzers/limits/values.h"

namespace leakloop::limits {

// Whether code with these guards runs once the holder has grown to some size. `call` is what that
// code does, and may be null.
bool waits_for_size(const Values& values, const Reading& reading, const classes::Guards& guards,
                    const Term* call);

// Whether the method then removes from the holder, or hands it to code that cannot be followed.
bool acts_on_size(const Values& values, const Reading& reading);

}  // namespace leakloop::limits
