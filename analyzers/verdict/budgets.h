#pragma once

// Growth that is no loader leak.

#include <string>
#include <vector>

#include "analyzers/verdict/evidence.h"
#include "analyzers/verdict/policy.h"

namespace leakloop::verdict {

// Of the kinds class-growth, heap-growth and cap-too-small.
std::vector<Note> growth_notes(const Evidence& evidence, const Policy& policy);

// Says which budget is exceeded; empty if none is.
std::string broken_budget(const Evidence& evidence, const Policy& policy);

}  // namespace leakloop::verdict
