#include <algorithm>

#include <fmt/format.h>

#include "reports/wording.h"
#include "support/text.h"

namespace leakloop::reports {

namespace {

std::string words_for(const Comparison& comparison) {
  using enum ComparisonGround::Kind;
  const auto& [kind, name, main_class, loaders] = comparison.ground;
  const RunResult& before = comparison.before;
  const RunResult& after = comparison.after;
  const std::string length = count_of(after.iterations, "iteration");
  const bool is_soft = std::ranges::count(after.notes, NoteKind::kSoftOnly, &Note::kind) > 0;
  switch (kind) {
    case kAfterHasNoVerdict:
      return fmt::format("AFTER is {}: {}", name_of(after.verdict), after.reason);
    case kBeforeHasNoVerdict:
      return fmt::format("BEFORE is {}: {}", name_of(before.verdict), before.reason);
    case kAfterLacksEvidence:
      return "AFTER passes by other assertions or caps than BEFORE's, and its evidence cannot show "
             "that it would pass by those. Run it with the same.";
    case kTargetIsMissing:
      return fmt::format("AFTER lacks the target \"{}\"{}, in which BEFORE leaks.", name,
                         main_class.empty() ? "" : " that runs " + main_class);
    case kTypeIsMissing:
      return fmt::format("AFTER never had a loader of {}, the type that BEFORE leaks.", name);
    case kOtherLoaders:
      return fmt::format("The runs made different types of loader in \"{}\".", name);
    case kNoCommonTarget:
      return "The runs have no target in common.";
    case kAfterLeaks:
      return "AFTER: " + after.reason;
    case kNeitherLeaks:
      return "Neither run leaks.";
    case kBudgetHolds:
      return "BEFORE breaks a budget, and AFTER passes.";
    case kPinStays:
      return fmt::format("AFTER passes, but {} still holds {}.", name,
                         count_of(static_cast<int64_t>(loaders), "old loader"));
    case kObjectsStillGrow:
      return fmt::format("AFTER passes, but {} still grows.", name);
    case kObjectsAreGone:
      return fmt::format(
          "AFTER passes over {}, and none of BEFORE's holders grows without a limit.", length);
    case kPinsAreGone:
      return "AFTER passes, and its last dump has none of BEFORE's pins.";
    case kTestsAreClean:
      return "AFTER passes, and ran each test class after which BEFORE leaks.";
    case kLacksTest:
      return fmt::format("AFTER passes, but did not run {}, after which BEFORE leaks.", name);
    case kTooShort:
      return fmt::format(
          "AFTER passes, but at BEFORE's rate its {} would have leaked fewer than five times. "
          "Run it for longer.",
          length);
    case kLongEnough:
      return fmt::format(
          "AFTER passes over {}, in which BEFORE's rate would have leaked {:.0f} loaders.{}",
          length, loaders, is_soft ? " Its loaders still pile up, but are held only softly." : "");
  }
  return "";
}

}  // namespace

std::string reason_of(const Comparison& comparison) {
  return words_for(comparison) + (comparison.terms == Terms::kOfBefore
                                      ? " Both runs are judged by BEFORE's assertions and caps."
                                      : "");
}

}  // namespace leakloop::reports
