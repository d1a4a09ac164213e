#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analyzers/model/result.h"

namespace leakloop {

// Why a comparison has its outcome. reports/comparison_wording.cpp has the sentences.
struct ComparisonGround {
  enum class Kind : uint8_t {
    kAfterHasNoVerdict,
    kBeforeHasNoVerdict,
    kAfterLacksEvidence,  // For BEFORE's assertions, which are not its own.
    kTargetIsMissing,     // From AFTER. `name` is the target, and `main_class` what it runs.
    kTypeIsMissing,       // From AFTER. `name` is the type of loader.
    kOtherLoaders,        // `name` is the target in which the runs made different ones.
    kNoCommonTarget,
    kAfterLeaks,
    kNeitherLeaks,
    kBudgetHolds,
    kPinStays,          // `name` is its suspect, and `loaders` what it holds.
    kObjectsStillGrow,  // `name` is the suspect.
    kPinsAreGone,
    kObjectsAreGone,
    kTestsAreClean,
    kLacksTest,  // `name` is a test class after which BEFORE leaks.
    kTooShort,
    kLongEnough,  // `loaders` is what BEFORE's rate would have leaked.
  };

  Kind kind = Kind::kNeitherLeaks;
  std::string name;
  std::string main_class;
  double loaders = 0;
};

// How AFTER came by its verdict.
enum class Terms : uint8_t {
  kSame,       // It had BEFORE's assertions and caps.
  kOfBefore,   // It had others, and was judged again by BEFORE's.
  kUnmatched,  // It had others, and lacks the evidence that BEFORE's need.
};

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
  ComparisonGround ground;
  RunResult before;
  RunResult after;
  Terms terms = Terms::kSame;
  std::vector<Pin> went;
  std::vector<Pin> stayed;
  std::vector<Pin> came;
};

Comparison compare(RunResult before, RunResult after, Terms terms = Terms::kSame);

std::string_view name_of(Comparison::Outcome outcome);

// Pass when AFTER is known not to leak, and leak when it leaks.
Verdict verdict_of(const Comparison& comparison);

}  // namespace leakloop
