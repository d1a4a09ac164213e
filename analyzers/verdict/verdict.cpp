#include "analyzers/verdict/verdict.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "analyzers/model/finding.h"
#include "analyzers/verdict/acceptance.h"
#include "analyzers/verdict/budgets.h"
#include "analyzers/verdict/coverage.h"
#include "analyzers/verdict/pin_reports.h"
#include "analyzers/verdict/room.h"
#include "analyzers/verdict/series.h"
#include "analyzers/verdict/survivors.h"
#include "analyzers/verdict/thresholds.h"
#include "support/regex.h"
#include "support/text.h"

namespace leakloop::verdict {
namespace {

// A family that holds another one frees more, and is the one to fix.
std::pair<int, int> weight_of(const Leak& leak) { return {leak.freed_loaders, leak.loaders}; }

bool is_under_suspicion(const PinRecord& pin) { return pin.ruling >= Ruling::kNeedsIterations; }

// Under the verdict `leak`, a finding that is not confirmed would read as if it were.
void demote_findings(Judgement& judgement) {
  for (const Leak& leak : std::exchange(judgement.leaks, {})) {
    judgement.notes.push_back(
        {NoteKind::kUnconfirmed, headline_of({leak}, "may leak"), leak.target, leak.pins});
  }
}

class Judge {
 public:
  Judge(const Evidence& evidence, const Policy& policy)
      : evidence_(evidence),
        policy_(policy),
        records_(pin_records(evidence, policy)),
        survivors_(survivors_of(evidence, policy)) {
    const bool ran_out =
        evidence.failure && (evidence.failure->out_of_metaspace ||
                             (!evidence.dumps.empty() && evidence.dumps.back().post_mortem));
    if (!has_leak() && (evidence.is_cut_short || ran_out))
      rule_at_the_end(records_, evidence, policy);
  }

  Judgement judge() {
    std::vector<const PinRecord*> blamed;
    std::vector<const PinRecord*> others;
    for (const PinRecord& pin : records_) {
      ((has_leak() ? is_leak(pin.ruling) : is_under_suspicion(pin)) ? blamed : others)
          .push_back(&pin);
    }
    result_.leaks = leaks_through(blamed, evidence_);
    std::ranges::stable_sort(result_.leaks, std::greater(), weight_of);
    result_.notes = notes_on(others, evidence_);
    // Loaders that piled up for a while took threads, files and classes with them.
    if (blamed.empty() && !has_note(NoteKind::kSlowRelease)) {
      std::ranges::move(growth_notes(evidence_, policy_, !survivors_.piling_type.empty()),
                        std::back_inserter(result_.notes));
    }
    note_lack_of_unloading();
    decide(blamed);
    for (Note& note : result_.notes) note.target = evidence_.target;
    return result_;
  }

 private:
  bool has_leak() const { return std::ranges::any_of(records_, is_leak, &PinRecord::ruling); }
  bool has_note(NoteKind kind) const {
    return std::ranges::count(result_.notes, kind, &Note::kind) > 0;
  }

  void note_lack_of_unloading() {
    const Totals& totals = evidence_.totals;
    if (2 * totals.barren <= totals.judged) return;
    result_.notes.push_back(
        {NoteKind::kNothingUnloaded,
         fmt::format("{} of {} iterations after the warm-up loaded classes and unloaded none.",
                     totals.barren, totals.judged)});
  }

  // Says what a conviction rests on, and for mere growth what it cannot rule out.
  std::string grounds(const std::vector<const PinRecord*>& blamed) const {
    const std::string headline = findings_of(result_.leaks).front().pin().fingerprint;
    const auto is_in_headline = [&](const PinRecord* pin) {
      return std::ranges::any_of(pin->sightings[pin->shown].holdings, [&](const auto& each) {
        return each.second->pin.fingerprint == headline;
      });
    };
    const PinRecord& pin = *std::ranges::max(blamed, {}, is_in_headline);
    const Sighting& sighting = pin.sightings[pin.shown];
    const std::string age = format_duration(sighting.dump->seconds - sighting.loaders.front().born);
    if (pin.ruling == Ruling::kBreaksStrictMode)
      return "The strict mode allows no old loader to stay.";
    if (pin.ruling == Ruling::kPilesUp) {
      return fmt::format(
          "They are closed, the oldest is {} old, and assert.loaders.max_held allows {}.", age,
          policy_.max_held);
    }
    return fmt::format("The oldest is {} old, and there is no bound up to {}.", age,
                       sighting.loaders.size());
  }

  std::string lack_of_confirmation(const std::vector<const PinRecord*>& blamed) const {
    const bool is_young = std::ranges::any_of(blamed, [&](const PinRecord* pin) {
      return pin->last().dump->seconds - pin->last().loaders.front().born < policy_.confirm;
    });
    return fmt::format(
        "{} The run ended before {}", headline_of(result_.leaks, "may leak"),
        is_young ? fmt::format("its loaders were {} old. Give it more time, or lower loop.confirm.",
                               format_duration(policy_.confirm))
                 : "that could be told from a pool. Give it more iterations.");
  }

  // A type of which old loaders have stayed for half of the run, with no path to them; or empty.
  std::string unexplained_type() const {
    if (evidence_.dumps.empty()) return "";
    const DumpFindings& dump = evidence_.dumps.back();
    const int warmup_end = evidence_.lives.warmup_end();
    for (const Family& family : dump.families) {
      std::vector<int> generations = generations_of(family.pathless);
      std::erase_if(generations, [&](int generation) { return generation <= warmup_end; });
      if (std::ssize(generations) >= kLeastGenerations &&
          generations.front() <= warmup_end + (dump.iteration - warmup_end) / 2) {
        return family.type;
      }
    }
    return "";
  }

  // It never let a loader go, and was still gaining them, if not at a leak's steady rate.
  bool is_still_filling(const PinRecord& pin) const {
    return pin.ruling == Ruling::kMayYetGrow && !pin.has_let_go &&
           std::ssize(generations_of(pin.last().judged)) >= kLeastGenerations && pin.may_gain_again;
  }

  // Why the old loaders leave a doubt; empty if they leave none.
  std::string doubt() const {
    if (evidence_.dumps.empty() && !survivors_.piling_type.empty()) {
      return fmt::format("Loaders of {} pile up, but only dumps can tell a leak from a cache, {}",
                         survivors_.piling_type,
                         policy_.dump_when == DumpWhen::kNever
                             ? "and dump.when is never. Set it to leak."
                             : "and the run ended before they could. Give it more time.");
    }
    if (const std::string type = unexplained_type(); !type.empty()) {
      return fmt::format(
          "Loaders of {} pile up and survive full collections, but the dump shows no strong or "
          "soft path to them. They may wait for a blocked finalizer, or hang on something that "
          "dumps omit, such as native code or the stack of a virtual thread.",
          type);
    }
    const bool has_idled =
        evidence_.is_cut_short && evidence_.paused_since_sample > 2 * kSlowPaceSeconds;
    if (has_idled && has_note(NoteKind::kSlowRelease)) {
      return "Loaders piled up until memory ran short, and went while the target stood idle. A "
             "leak on a "
             "thread that ends when idle does the same. Give the target more memory.";
    }
    const auto filling =
        std::ranges::find_if(records_, [&](const PinRecord& pin) { return is_still_filling(pin); });
    if (filling == records_.end()) return "";
    return fmt::format(
        "A pin holds {} of {}, has let none go and still gains one now and then. That is a rare "
        "leak or "
        "a cache that is filling up: give the run more iterations.",
        count_of(std::ssize(filling->last().loaders), "old loader"), filling->type);
  }

  // Why the run cannot pass; empty if it can.
  std::string missing_evidence() const {
    if (std::string why = doubt(); !why.empty()) return why;
    if (std::string why = lack_of_coverage(evidence_, policy_); !why.empty()) return why;
    if (lacks_samples_for_budgets(evidence_, policy_))
      return "A budget needs more iterations after the warm-up. Raise loop.iterations.";
    return "";
  }

  std::string acquittal() const {
    return fmt::format("No {}loaders leaked. {}{}", has_note(NoteKind::kKnownLeak) ? "other " : "",
                       describe_coverage(evidence_),
                       has_note(NoteKind::kSoftOnly) ? " But softly held loaders pile up." : "");
  }

  void conclude(Verdict verdict, std::string reason) {
    result_.verdict = verdict;
    result_.reason = std::move(reason);
  }

  void decide(const std::vector<const PinRecord*>& blamed) {
    const std::optional<FailureRecord>& failure = evidence_.failure;
    if (has_leak()) {
      conclude(Verdict::kLeak, fmt::format("{} {}{}", headline_of(result_.leaks, "leaks"),
                                           grounds(blamed), failure ? " " + failure->text : ""));
    } else if (failure && failure->out_of_metaspace) {
      conclude(Verdict::kInconclusive,
               failure->text + " No dump shows a leak. Raise max_metaspace and run again.");
    } else if (failure) {
      conclude(Verdict::kFailed, failure->text);
    } else if (!evidence_.obstacle.empty()) {
      conclude(Verdict::kInconclusive, evidence_.obstacle);
    } else if (std::string budgets = broken_budgets(evidence_, policy_); !budgets.empty()) {
      demote_findings(result_);
      conclude(Verdict::kLeak, std::move(budgets));
    } else if (!blamed.empty()) {
      conclude(Verdict::kInconclusive, lack_of_confirmation(blamed));
    } else if (std::string missing = missing_evidence(); !missing.empty()) {
      conclude(Verdict::kInconclusive, std::move(missing));
    } else {
      conclude(Verdict::kPass, acquittal());
    }
  }

  const Evidence& evidence_;
  const Policy& policy_;
  std::vector<PinRecord> records_;
  Survivors survivors_;
  Judgement result_;
};

// A loader's label is what people call it, if that is one name: "shop", "plugin.jar".
std::string short_name_of(const Leak& leak) {
  constexpr size_t kLongestLabel = 60;
  const std::string_view rest =
      std::string_view(leak.family).substr(std::min(leak.type.size(), leak.family.size()));
  std::string type = leak.type.substr(leak.type.find_last_of(".$") + 1);
  if (rest.size() <= 3 || rest == " (various)") return type;
  if (rest.size() > kLongestLabel) {
    const size_t first_end = rest.find(", ");
    return first_end > kLongestLabel ? type : type.append(rest.substr(0, first_end)) + ", ...)";
  }
  const std::string_view label = rest.substr(2, rest.size() - 3);
  // Build tools and hosts give these names to the folders of any program.
  const bool says_nothing = full_match(label, "classes|main|webapp|ROOT|driver|.*\\*");
  return says_nothing || contains(label, " ") ? type.append(rest) : std::string(label);
}

std::string pace_of(const Finding& finding) {
  const std::vector<int>& generations = finding.pin().generations;
  if (generations.size() < 2) return count_of(finding.pin().loaders, "class loader");
  const double rate = finding.leak().per_iteration.value_or(0) * finding.pin().loaders /
                      std::max(1, finding.leak().loaders);
  if (rate > 1.5) return fmt::format("{:.0f} class loaders in each iteration", rate);
  if (rate > 0.75) return "a class loader in each iteration";
  return fmt::format("a class loader every {:.3g} iterations",
                     std::round(10 / std::max(rate, 1e-3)) / 10);
}

}  // namespace

std::string headline_of(const std::vector<Leak>& leaks, std::string_view verb) {
  const std::vector<Finding> findings = findings_of(leaks);
  if (findings.empty()) return "";
  const Finding& worst = findings.front();
  const int loaders = worst.pin().loaders;
  const double each = static_cast<double>(worst.heap_bytes + worst.metaspace_bytes.value_or(0)) /
                      std::max(1, loaders);
  return fmt::format("{} {} {} ({}{}{}), through {}.", short_name_of(worst.leak()), verb,
                     pace_of(worst),
                     worst.pin().generations.size() > 1 ? fmt::format("{} so far, ", loaders) : "",
                     format_bytes(each), loaders > 1 ? " each" : "", title_of(worst.pin()));
}

Judgement judge(const Evidence& evidence, const Policy& policy) {
  return Judge(evidence, policy).judge();
}

Judgement judge_all(std::span<const Evidence* const> targets, const Policy& policy) {
  std::vector<Judgement> each;
  Judgement all{.verdict = Verdict::kPass};
  for (const Evidence* target : targets) {
    each.push_back(judge(*target, policy));
    all.by_target.push_back(each.back().verdict);
    all.verdict = std::max(all.verdict, each.back().verdict);
  }
  std::set<std::string> reasons;
  for (size_t index = 0; index < each.size(); ++index) {
    Judgement& one = each[index];
    if (one.verdict == all.verdict && reasons.insert(one.reason).second) {
      all.reason += fmt::format("{}{}{}", all.reason.empty() ? "" : " ",
                                each.size() > 1 ? targets[index]->target + ": " : "", one.reason);
    }
    if (all.verdict == Verdict::kLeak && one.verdict != Verdict::kLeak) demote_findings(one);
    std::ranges::move(one.notes, std::back_inserter(all.notes));
    std::ranges::move(one.leaks, std::back_inserter(all.leaks));
  }
  std::ranges::stable_sort(all.leaks, std::greater(), weight_of);
  const bool has_verdict = all.verdict == Verdict::kPass || all.verdict == Verdict::kLeak;
  std::ranges::move(notes_on_entries(all.leaks, all.notes, policy.known, has_verdict),
                    std::back_inserter(all.notes));
  return all;
}

void describe_series(const Evidence& evidence, TargetResult& target) {
  target.samples = evidence.samples.kept();
  target.first_iteration = evidence.origin;
  target.cut_short = evidence.is_cut_short;
  target.max_metaspace = evidence.caps.metaspace;
  std::map<std::string, int>& generations = target.generations.emplace();
  for (const auto& [type, history] : evidence.lives.types())
    generations[type] = history.generations;
  target.loaders_per_iteration =
      rate_of(evidence, [](const Sample& sample) { return total_loaders(sample.families); });
  target.metaspace_per_iteration = rate_of(evidence, &Sample::metaspace_used);
  target.heap_per_iteration = rate_of(evidence, &Sample::heap_used);
  drop_unmeasured_slopes(target, evidence.lives.warmup_end());
  const bool will_run_out = target.verdict == Verdict::kLeak && !evidence.failure;
  const std::optional<Forecast> end = will_run_out ? forecast(evidence) : std::nullopt;
  target.forecast = end ? std::optional(end->iteration) : std::nullopt;
  target.forecast_basis = end ? std::optional(end->basis) : std::nullopt;
}

}  // namespace leakloop::verdict
