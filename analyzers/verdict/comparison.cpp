#include "analyzers/model/comparison.h"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/format.h>

#include "analyzers/verdict/acceptance.h"
#include "support/text.h"

namespace leakloop {
namespace {

using Outcome = Comparison::Outcome;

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

// The pins that hold old loaders strongly and are not convicted, apart from those that time frees.
Pins lingering_pins(const RunResult& run) {
  Pins pins;
  for (const Note& note : run.notes) {
    if (note.kind != NoteKind::kBounded && note.kind != NoteKind::kUnconfirmed) continue;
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

// Why the runs are not of the same thing; empty if they are.
std::string mismatch(const RunResult& before, const RunResult& after) {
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
      return fmt::format("AFTER lacks the target \"{}\"{}, in which BEFORE leaks.", target.name,
                         target.main_class.empty() ? "" : " that runs " + target.main_class);
    }
    shares_target = true;
    for (const Leak& leak : before.leaks) {
      if (leak.target != target.name || !lacks_type(*other, leak.type)) continue;
      return fmt::format("AFTER never had a loader of {}, the type that BEFORE leaks.", leak.type);
    }
    if (make_different_loaders(target, *other)) {
      return fmt::format("The runs made different types of loader in \"{}\".", target.name);
    }
  }
  return shares_target ? "" : "The runs have no target in common.";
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
      if (leak.target != target.name) continue;
      const double made_before = generations_of(target, leak.type);
      const double made_after = generations_of(*other, leak.type);
      const bool are_counted = made_before > 0 && made_after > 0;
      expected += are_counted ? leak.loaders * made_after / made_before
                              : leak.per_iteration.value_or(0) * iterations;
    }
    const auto is_known_leak = [&](const Note& note) {
      return note.kind == NoteKind::kKnownLeak && note.target == target.name;
    };
    if (std::ranges::any_of(before.notes, is_known_leak))
      expected += target.loaders_per_iteration.value_or(0) * iterations;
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

std::pair<Outcome, std::string> judge_fix(const RunResult& before, const RunResult& after) {
  constexpr double kLeastExpected = 5;
  const Pins old_pins = leaking_pins(before);
  if (old_pins.empty()) return {Outcome::kFixed, "BEFORE breaks a budget, and AFTER passes."};
  for (const auto& [fingerprint, placed] : lingering_pins(after)) {
    if (!has_pin(old_pins, placed.pin)) continue;
    return {Outcome::kPartlyFixed,
            fmt::format("AFTER passes, but {} still holds {}.", placed.pin.suspect,
                        count_of(placed.pin.loaders, "old loader"))};
  }
  const double expected = expected_loaders(before, after);
  const std::string length = count_of(after.iterations, "iteration");
  if (expected < kLeastExpected) {
    if (shows_bounded_pins_gone(before, after))
      return {Outcome::kFixed, "AFTER passes, and its last dump has none of BEFORE's pins."};
    return {
        Outcome::kInconclusive,
        fmt::format("AFTER passes, but at BEFORE's rate its {} would have leaked fewer than five "
                    "loaders. Run it for longer.",
                    length)};
  }
  const bool is_soft = std::ranges::count(after.notes, NoteKind::kSoftOnly, &Note::kind) > 0;
  return {Outcome::kFixed,
          fmt::format("AFTER passes over {}, in which BEFORE's rate would have "
                      "leaked {:.0f} loaders.{}",
                      length, expected,
                      is_soft ? " Its loaders still pile up, but are held only softly." : "")};
}

std::pair<Outcome, std::string> judge(const RunResult& before, const RunResult& after) {
  for (const RunResult* run : {&after, &before}) {
    if (run->verdict == Verdict::kPass || run->verdict == Verdict::kLeak) continue;
    return {Outcome::kInconclusive, fmt::format("{} is {}: {}", run == &after ? "AFTER" : "BEFORE",
                                                name_of(run->verdict), run->reason)};
  }
  if (std::string why = mismatch(before, after); !why.empty())
    return {Outcome::kInconclusive, std::move(why)};
  if (leaks(after)) {
    return {leaks(before) ? Outcome::kStillLeaks : Outcome::kRegressed, "AFTER: " + after.reason};
  }
  if (leaks(before)) return judge_fix(before, after);
  return {Outcome::kClean, "Neither run leaks."};
}

}  // namespace

Comparison compare(RunResult before, RunResult after) {
  auto [outcome, reason] = judge(before, after);
  const Pins old_pins = leaking_pins(before);
  Pins new_pins = leaking_pins(after);
  for (const auto& entry : lingering_pins(after)) {
    if (has_pin(old_pins, entry.second.pin)) new_pins.insert(entry);
  }
  Comparison comparison{outcome, std::move(reason), std::move(before), std::move(after)};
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
