#pragma once

// Finds the removals that only move their entries to another place, and so may free nothing.

#include "analyzers/limits/reading.h"
#include "analyzers/limits/values.h"

namespace leakloop::limits {

// Whether an entry, or the holder, is stored in another collection or field along with a removal
// that has these guards.
bool moves_entries(const Values& values, const Reading& reading, const classes::Guards& removal);

}  // namespace leakloop::limits
