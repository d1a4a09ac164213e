#pragma once

#include <string>
#include <utility>
#include <vector>

#include "analyzers/model/result.h"
#include "reports/chart.h"

namespace leakloop::reports {

// Metaspace, loaders by family, classes and heap.
std::vector<Chart> charts_of(const TargetResult& target, int warmup);

// Metaspace and loaders of several labelled runs, each on one chart.
std::vector<Chart> charts_of(const std::vector<std::pair<std::string, const RunResult*>>& runs);

// What the first few holders of plain objects held, beside their limits and the heap's cap.
std::vector<Chart> charts_of_piles(const TargetResult& target, const RunResult& run);

}  // namespace leakloop::reports
