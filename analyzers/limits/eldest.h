#pragma once

// The limit that a LinkedHashMap keeps by `removeEldestEntry`.

#include <optional>

#include "analyzers/limits/holder.h"
#include "analyzers/limits/survey.h"
#include "analyzers/model/limit.h"

namespace leakloop::limits {

// The map is the holder, or it lies beside the holder and takes each eldest key out of both.
std::optional<Limit> limit_by_eldest(const Values& values, const Holder& holder,
                                     const Survey& survey);

}  // namespace leakloop::limits
