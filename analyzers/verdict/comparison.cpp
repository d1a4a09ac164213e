#include "analyzers/verdict/comparison.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>

#include "analyzers/verdict/acceptance.h"

namespace leakloop {
namespace {

using Outcome = Comparison::Outcome;
using enum ComparisonGround::Kind;
using Conclusion = std::pair<Outcome, ComparisonGround>;

// A pin by its fingerprint, with the target in which it was found.
struct PlacedPin {
  Pin pin;
  std::string target;
};
using Pins = std::map<std::string, PlacedPin>;

bool has_pin(const Pins& pins, const Pin& pin) {
  return std::ranges::any_of(
      pins, [&](const auto& entry) { return verdict::is_same_pin(entry.second.pin, pin); });
}

// A leak that is accepted as known is still there.
Pins leaking_pins(const RunResult& run) {
  Pins pins;
  for (const Leak& leak : run.leaks) {
    for (const Pin& pin : leak.pins) pins.emplace(pin.fingerprint, PlacedPin{pin, leak.target});
  }
  for (const Note& note : run.notes) {
    for (const Pin& pin : note.pins) {
      if (!pin.known.empty()) pins.emplace(pin.fingerprint, PlacedPin{pin, note.target});
    }
  }
  return pins;
}

bool is_on_objects(const Note& note) { return !note.pins.empty() && note.pins.front().pile; }

// The pins that hold on and are not convicted, apart from those that time frees. For plain objects,
// a limit is a fix, and only growth within a budget lingers.
Pins lingering_pins(const RunResult& run) {
  Pins pins;
  for (const Note& note : run.notes) {
    const bool lingers = is_on_objects(note) ? note.pins.front().state == PinState::kGrowing
                                             : note.kind == NoteKind::kBounded ||
                                                   note.kind == NoteKind::kUnconfirmed;
    if (!lingers) continue;
    for (const Pin& pin : note.pins) pins.emplace(pin.fingerprint, PlacedPin{pin, note.target});
  }
  return pins;
}

bool leaks(const RunResult& run) {
  return run.verdict == Verdict::kLeak ||
         (run.verdict == Verdict::kPass && !leaking_pins(run).empty());
}

// Null if the run has no target of that name with that main class.
const TargetResult* counterpart_in(const RunResult& run, const TargetResult& target) {
  const auto found = std::ranges::find_if(run.targets, [&](const TargetResult& other) {
    const bool is_known = !target.main_class.empty() && !other.main_class.empty();
    return other.name == target.name && (!is_known || other.main_class == target.main_class);
  });
  return found == run.targets.end() ? nullptr : &*found;
}

// Zero if the run made none of this type, or is from a release that did not count them.
int generations_of(const TargetResult& target, const std::string& type) {
  return target.generations && target.generations->contains(type) ? target.generations->at(type)
                                                                  : 0;
}

bool lacks_type(const TargetResult& target, const std::string& type) {
  return target.generations && !target.generations->contains(type);
}

bool make_different_loaders(const TargetResult& before, const TargetResult& after) {
  if (!before.generations) return false;
  bool makes_any = false;
  for (const auto& [type, generations] : *before.generations) {
    if (generations > 0 && !lacks_type(after, type)) return false;
    makes_any = makes_any || generations > 0;
  }
  return makes_any;
}

// Why the runs are not of the same thing, if they are not.
std::optional<ComparisonGround> mismatch(const RunResult& before, const RunResult& after) {
  // Which JVM gets which test class differs from run to run.
  if (before.test_classes && after.test_classes) return std::nullopt;
  const Pins pins = leaking_pins(before);
  bool shares_target = before.targets.empty();
  for (const TargetResult& target : before.targets) {
    const TargetResult* other = counterpart_in(after, target);
    const bool leaks_here =
        target.verdict == Verdict::kLeak || std::ranges::any_of(pins, [&](const auto& entry) {
          return entry.second.target == target.name;
        });
    if (other == nullptr) {
      if (!leaks_here) continue;
      return ComparisonGround{kTargetIsMissing, target.name, target.main_class};
    }
    shares_target = true;
    for (const Leak& leak : before.leaks) {
      if (leak.target != target.name || leak.is_of_objects() || !lacks_type(*other, leak.type))
        continue;
      return ComparisonGround{kTypeIsMissing, leak.type};
    }
    if (make_different_loaders(target, *other)) return ComparisonGround{kOtherLoaders, target.name};
  }
  if (shares_target) return std::nullopt;
  return ComparisonGround{kNoCommonTarget};
}

// The loaders that AFTER would have leaked at BEFORE's rate. A host that was reloaded less often
// had fewer chances to leak.
double expected_loaders(const RunResult& before, const RunResult& after) {
  double expected = 0;
  for (const TargetResult& target : before.targets) {
    const TargetResult* other = counterpart_in(after, target);
    if (other == nullptr) continue;
    const double iterations = after.iterations - other->first_iteration;
    for (const Leak& leak : before.leaks) {
      if (leak.target != target.name || leak.is_of_objects()) continue;
      const double made_before = generations_of(target, leak.type);
      const double made_after = generations_of(*other, leak.type);
      const bool are_counted = made_before > 0 && made_after > 0;
      expected += are_counted ? leak.loaders * made_after / made_before
                              : leak.per_iteration.value_or(0) * iterations;
    }
    const auto is_known_leak = [&](const Note& note) {
      return note.kind == NoteKind::kKnownLeak && note.target == target.name &&
             !is_on_objects(note);
    };
    if (std::ranges::any_of(before.notes, is_known_leak))
      expected += target.loaders_per_iteration.value_or(0) * iterations;
  }
  return expected;
}

// The same for plain objects. It is zero if AFTER is from a release that did not judge them.
double expected_entries(const RunResult& before, const RunResult& after) {
  double expected = 0;
  for (const auto& [fingerprint, placed] : leaking_pins(before)) {
    const auto target = std::ranges::find(after.targets, placed.target, &TargetResult::name);
    if (!placed.pin.pile || target == after.targets.end() || target->samples.empty() ||
        target->samples.back().resident == 0)
      continue;
    expected += placed.pin.pile->per_iteration * (after.iterations - target->first_iteration);
  }
  return expected;
}

// A pin that does not grow, which the strict mode convicts, has no rate to go by. It is gone if a
// dump at the end of a run that is no shorter lacks it.
bool shows_bounded_pins_gone(const RunResult& before, const RunResult& after) {
  const auto is_bounded = [](const auto& entry) {
    return entry.second.pin.state == PinState::kBounded;
  };
  const auto has_final_dump = [&](const TargetResult& target) {
    return !target.dumps.empty() && target.dumps.back().iteration == after.iterations;
  };
  return std::ranges::all_of(leaking_pins(before), is_bounded) &&
         after.iterations >= before.iterations &&
         std::ranges::all_of(after.targets, has_final_dump);
}

// Empty if AFTER ran each test class after which BEFORE leaks.
std::string missing_test(const Pins& old_pins, const RunResult& after) {
  std::set<std::string> ran;
  for (const TargetResult& target : after.targets) {
    for (const TestSample& sample : target.test_samples)
      ran.insert(sample.tests.begin(), sample.tests.end());
  }
  for (const auto& [fingerprint, placed] : old_pins) {
    const SuiteGrowth growth = placed.pin.suite.value_or(SuiteGrowth());
    for (const std::string& test : growth.tests.empty() ? growth.possible_tests : growth.tests) {
      if (!ran.contains(test)) return test;
    }
  }
  return "";
}

Conclusion judge_fix(const RunResult& before, const RunResult& after) {
  constexpr double kLeastExpected = 5;
  const Pins old_pins = leaking_pins(before);
  if (old_pins.empty()) return {Outcome::kFixed, {kBudgetHolds}};
  for (const auto& [fingerprint, placed] : lingering_pins(after)) {
    if (!has_pin(old_pins, placed.pin)) continue;
    return {Outcome::kPartlyFixed,
            {.kind = placed.pin.pile ? kObjectsStillGrow : kPinStays,
             .name = placed.pin.suspect,
             .loaders = static_cast<double>(placed.pin.loaders)}};
  }
  if (before.test_classes) {
    const std::string missing = missing_test(old_pins, after);
    if (missing.empty()) return {Outcome::kFixed, {kTestsAreClean}};
    return {Outcome::kInconclusive, {kLacksTest, missing}};
  }
  const double expected = expected_loaders(before, after);
  if (expected >= kLeastExpected)
    return {Outcome::kFixed, {.kind = kLongEnough, .loaders = expected}};
  const bool is_of_objects = std::ranges::all_of(
      old_pins, [](const auto& entry) { return entry.second.pin.pile.has_value(); });
  if (is_of_objects && expected_entries(before, after) >= kLeastExpected)
    return {Outcome::kFixed, {kObjectsAreGone}};
  if (shows_bounded_pins_gone(before, after)) return {Outcome::kFixed, {kPinsAreGone}};
  return {Outcome::kInconclusive, {kTooShort}};
}

Conclusion judge(const RunResult& before, const RunResult& after, Terms terms) {
  const auto has_verdict = [](const RunResult& run) {
    return run.verdict == Verdict::kPass || run.verdict == Verdict::kLeak;
  };
  if (!has_verdict(after)) return {Outcome::kInconclusive, {kAfterHasNoVerdict}};
  if (!has_verdict(before)) return {Outcome::kInconclusive, {kBeforeHasNoVerdict}};
  if (auto why = mismatch(before, after)) return {Outcome::kInconclusive, std::move(*why)};
  if (terms == Terms::kUnmatched && !leaks(after))
    return {Outcome::kInconclusive, {kAfterLacksEvidence}};
  if (leaks(after))
    return {leaks(before) ? Outcome::kStillLeaks : Outcome::kRegressed, {kAfterLeaks}};
  if (leaks(before)) return judge_fix(before, after);
  return {Outcome::kClean, {kNeitherLeaks}};
}

}  // namespace

Comparison compare(RunResult before, RunResult after, Terms terms) {
  auto [outcome, ground] = judge(before, after, terms);
  const Pins old_pins = leaking_pins(before);
  Pins new_pins = leaking_pins(after);
  for (const auto& entry : lingering_pins(after)) {
    if (has_pin(old_pins, entry.second.pin)) new_pins.insert(entry);
  }
  Comparison comparison{outcome, std::move(ground), std::move(before), std::move(after), terms};
  for (const auto& [fingerprint, placed] : old_pins) {
    const bool is_proven = outcome != Outcome::kInconclusive;
    if (is_proven && !has_pin(new_pins, placed.pin)) comparison.went.push_back(placed.pin);
  }
  for (const auto& [fingerprint, placed] : new_pins) {
    (has_pin(old_pins, placed.pin) ? comparison.stayed : comparison.came).push_back(placed.pin);
  }
  return comparison;
}

std::string_view name_of(Outcome outcome) {
  constexpr std::array kNames{"fixed",     "partly-fixed", "still-leaks",
                              "regressed", "clean",        "inconclusive"};
  return kNames.at(static_cast<size_t>(outcome));
}

Verdict verdict_of(const Comparison& comparison) {
  if (leaks(comparison.after)) return Verdict::kLeak;
  return comparison.outcome == Outcome::kInconclusive ? Verdict::kInconclusive : Verdict::kPass;
}

}  // namespace leakloop
