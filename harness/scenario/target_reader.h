#pragma once

#include <vector>

#include "harness/scenario/document.h"
#include "harness/scenario/scenario.h"

namespace leakloop {

// Reads `target`: one, or a list.
std::vector<TargetSpec> read_targets(const Value& value, const fs::path& dir);

}  // namespace leakloop
