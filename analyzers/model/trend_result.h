#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analyzers/model/table.h"

namespace leakloop {

// The result of `trend`.
struct TrendResult {
  struct Curve {
    std::string name;
    std::vector<int64_t> values;
    bool in_bytes = false;
  };

  enum class Outcome : uint8_t { kGrowth, kNoGrowth, kTooFewSamples };

  std::string headline;
  Outcome outcome = Outcome::kTooFewSamples;
  std::vector<Table> tables;  // The first is "growing".
  std::vector<Curve> curves;  // Of the first few that grow.
};

}  // namespace leakloop
