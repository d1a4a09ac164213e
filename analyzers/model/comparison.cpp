#include "analyzers/model/comparison.h"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/core.h>

#include "support/text.h"

namespace leakloop {
namespace {

using Outcome = Comparison::Outcome;

// A leak that is accepted as known is still there.
std::map<std::string, Pin> pins_of(const RunResult& run) {
  std::map<std::string, Pin> pins;
  for (const Leak& leak : run.leaks) {
    for (const Pin& pin : leak.pins) pins.emplace(pin.fingerprint, pin);
  }
  for (const Note& note : run.notes) {
    for (const Pin& pin : note.pins) {
      if (!pin.known.empty()) pins.emplace(pin.fingerprint, pin);
    }
  }
  return pins;
}

bool leaks(const RunResult& run) {
  return run.verdict == Verdict::kLeak || (run.verdict == Verdict::kPass && !pins_of(run).empty());
}

std::pair<Outcome, std::string> judge_fix(const RunResult& before, const RunResult& after) {
  constexpr double kLeastExpected = 5;
  double rate = 0;
  for (const Leak& leak : before.leaks) rate += leak.per_iteration.value_or(0);
  for (const TargetResult& target : before.targets) {
    const auto is_known_leak = [&](const Note& note) {
      return note.kind == NoteKind::kKnownLeak && note.target == target.name;
    };
    if (std::ranges::any_of(before.notes, is_known_leak)) rate += target.loaders_per_iteration;
  }
  int iterations = after.iterations;
  for (const TargetResult& target : after.targets) {
    iterations = std::min(iterations, after.iterations - target.first_iteration);
  }
  if (before.leaks.empty() && before.verdict == Verdict::kLeak) {
    return {Outcome::kFixed, "BEFORE breaks a budget, and AFTER passes."};
  }
  if (rate * iterations < kLeastExpected) {
    return {
        Outcome::kInconclusive,
        fmt::format("AFTER passes, but at BEFORE's rate its {} would have leaked fewer than five "
                    "loaders. Run it for longer.",
                    count_of(iterations, "iteration"))};
  }
  for (const Leak& leak : before.leaks) {
    const bool is_watched = std::ranges::count(after.targets, leak.target, &TargetResult::name) > 0;
    if (!is_watched && before.targets.size() > after.targets.size()) {
      return {Outcome::kInconclusive, fmt::format("AFTER passes, but lacks the target \"{}\", in "
                                                  "which BEFORE leaks.",
                                                  leak.target)};
    }
  }
  const bool is_soft = std::ranges::count(after.notes, NoteKind::kSoftOnly, &Note::kind) > 0;
  return {Outcome::kFixed,
          fmt::format("AFTER passes over {}, in which BEFORE's rate would have "
                      "leaked {:.0f} loaders.{}",
                      count_of(iterations, "iteration"), rate * iterations,
                      is_soft ? " Its loaders still pile up, but are held only softly." : "")};
}

std::pair<Outcome, std::string> judge(const RunResult& before, const RunResult& after) {
  for (const RunResult* run : {&after, &before}) {
    if (run->verdict == Verdict::kPass || run->verdict == Verdict::kLeak) continue;
    return {Outcome::kInconclusive, fmt::format("{} is {}: {}", run == &after ? "AFTER" : "BEFORE",
                                                name_of(run->verdict), run->reason)};
  }
  if (leaks(after)) {
    return {leaks(before) ? Outcome::kStillLeaks : Outcome::kRegressed, "AFTER: " + after.reason};
  }
  if (leaks(before)) return judge_fix(before, after);
  return {Outcome::kClean, "Neither run leaks."};
}

}  // namespace

Comparison compare(RunResult before, RunResult after) {
  auto [outcome, reason] = judge(before, after);
  const std::map<std::string, Pin> old_pins = pins_of(before);
  const std::map<std::string, Pin> new_pins = pins_of(after);
  Comparison comparison{outcome, std::move(reason), std::move(before), std::move(after)};
  for (const auto& [fingerprint, pin] : old_pins) {
    const bool is_proven = outcome != Outcome::kInconclusive;
    if (is_proven && !new_pins.contains(fingerprint)) comparison.went.push_back(pin);
  }
  for (const auto& [fingerprint, pin] : new_pins) {
    (old_pins.contains(fingerprint) ? comparison.stayed : comparison.came).push_back(pin);
  }
  return comparison;
}

std::string_view name_of(Outcome outcome) {
  constexpr std::array kNames{"fixed", "still-leaks", "regressed", "clean", "inconclusive"};
  return kNames.at(static_cast<size_t>(outcome));
}

Verdict verdict_of(const Comparison& comparison) {
  if (leaks(comparison.after)) return Verdict::kLeak;
  return comparison.outcome == Outcome::kInconclusive ? Verdict::kInconclusive : Verdict::kPass;
}

}  // namespace leakloop
