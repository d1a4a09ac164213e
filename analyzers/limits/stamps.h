#pragma once

// Finds out whether the entries of a holder are kept young, so that they never expire.

#include "analyzers/limits/holder.h"
#include "analyzers/limits/values.h"

namespace leakloop::limits {

// Whether the entries' time stamps can be rewritten, and lie closer together in the dump than
// their creation can explain.
bool has_renewed_stamps(const Values& values, const Holder& holder);

}  // namespace leakloop::limits
