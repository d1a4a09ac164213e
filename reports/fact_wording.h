#pragma once

// The facts that decided a pin's ruling, in words.

#include <string>

#include "analyzers/model/dump_findings.h"

namespace leakloop::reports {

// "keeps at most 500 entries", "drops its entries within 5 min". Empty unless the limit is stated.
std::string limit_phrase(const Limit& limit);

// "Ruled `grows`: it held 7, 14 and 29 loaders after iterations 8, 15 and 30, ..." Empty without a
// run.
std::string facts_line(const Pin& pin);

}  // namespace leakloop::reports
