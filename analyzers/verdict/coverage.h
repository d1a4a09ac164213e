#pragma once

// How far a run looked, and whether that is far enough for a pass.

#include <string>

#include "analyzers/verdict/evidence.h"
#include "analyzers/verdict/policy.h"

namespace leakloop::verdict {

// Why a run that found no leak still cannot pass; empty if it can.
std::string lack_of_coverage(const Evidence& evidence, const Policy& policy);

// Why the first builds show that more of them are futile; empty if they do not.
std::string futility(const Evidence& evidence, const Policy& policy);

// The generations that the run saw, for how long, and how rare a leak it could have missed.
std::string describe_coverage(const Evidence& evidence);

}  // namespace leakloop::verdict
