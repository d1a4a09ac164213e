#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analyzers/model/result.h"

namespace leakloop {

// Two runs side by side.
struct Comparison {
  enum class Outcome : uint8_t {
    kFixed,
    kPartlyFixed,
    kStillLeaks,
    kRegressed,
    kClean,
    kInconclusive
  };

  Outcome outcome = Outcome::kInconclusive;
  std::string reason;
  RunResult before;
  RunResult after;
  std::vector<Pin> went;
  std::vector<Pin> stayed;
  std::vector<Pin> came;
};

Comparison compare(RunResult before, RunResult after);

std::string_view name_of(Comparison::Outcome outcome);

// Pass when AFTER is known not to leak, and leak when it leaks.
Verdict verdict_of(const Comparison& comparison);

}  // namespace leakloop
