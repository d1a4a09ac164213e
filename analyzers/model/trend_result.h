#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analyzers/model/leak.h"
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

  // What its first sentence says.
  struct Lead {
    enum class Unit : uint8_t { kCount, kBytes, kKibibytes };

    int64_t samples = 0;
    std::string name;  // Of what grows most; empty if nothing does.
    double gain = 0;   // For each sample.
    Unit unit = Unit::kCount;
  };

  Lead lead;
  Outcome outcome = Outcome::kTooFewSamples;
  std::vector<Leak> leaks;    // Only of dumps.
  std::vector<Table> tables;  // The first is "growing".
  std::vector<Curve> curves;  // Of the first few that grow.
};

}  // namespace leakloop
