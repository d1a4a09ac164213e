#include "analyzers/verdict/verdict.h"

#include <algorithm>
#include <climits>
#include <utility>

#include "analyzers/model/finding.h"
#include "analyzers/verdict/acceptance.h"
#include "analyzers/verdict/budgets.h"
#include "analyzers/verdict/coverage.h"
#include "analyzers/verdict/heap_signs.h"
#include "analyzers/verdict/object_facts.h"
#include "analyzers/verdict/object_reports.h"
#include "analyzers/verdict/pin_reports.h"
#include "analyzers/verdict/room.h"
#include "analyzers/verdict/series.h"
#include "analyzers/verdict/soft_growth.h"
#include "analyzers/verdict/survivors.h"
#include "analyzers/verdict/thresholds.h"

namespace leakloop::verdict {
namespace {

// A family that holds another one frees more, and is the one to fix.
auto weight_of(const Leak& leak) {
  return std::tuple(leak.freed_loaders, leak.loaders,
                    leak.is_of_objects() ? leak.retained_bytes : 0);
}

// Under the verdict `leak`, a finding that is not confirmed would read as if it were.
void demote_findings(Judgement& judgement) {
  for (const Leak& leak : std::exchange(judgement.leaks, {})) {
    judgement.notes.push_back({.kind = NoteKind::kUnconfirmed,
                               .target = leak.target,
                               .pins = leak.pins,
                               .remark = remark::MayLeak{leak}});
  }
}

class Judge {
 public:
  Judge(const Evidence& evidence, const Policy& policy)
      : evidence_(evidence),
        policy_(policy),
        records_(pin_records(evidence, policy)),
        survivors_(survivors_of(evidence, policy)),
        growth_without_holder_(
            unexplained_growth(evidence, policy, cost_of_all(records_).heap_bytes)) {}

  Judgement judge() {
    std::vector<const PinRecord*> blamed;
    std::vector<const PinRecord*> others;
    const Standing least_blamed = has_leak() ? Standing::kLeak : Standing::kNeedsIterations;
    for (const PinRecord& pin : records_)
      (pin.standing() >= least_blamed ? blamed : others).push_back(&pin);
    result_.leaks = leaks_through(blamed, evidence_);
    std::ranges::move(leaks_of_objects(blamed, evidence_), std::back_inserter(result_.leaks));
    std::ranges::stable_sort(result_.leaks, std::greater(), weight_of);
    result_.notes = notes_on(others);
    std::ranges::move(notes_on_objects(others), std::back_inserter(result_.notes));
    for (const remark::Ignored& pile : ignored_piles(evidence_, policy_))
      result_.notes.push_back({.kind = NoteKind::kLetThrough, .remark = pile});
    std::ranges::move(soft_growth_notes(evidence_), std::back_inserter(result_.notes));
    const Explained explained = explained_by_pins();
    std::ranges::move(growth_notes(evidence_, policy_, explained),
                      std::back_inserter(result_.notes));
    note_lack_of_unloading();
    decide(blamed, explained);
    for (Note& note : result_.notes) note.target = evidence_.target;
    return result_;
  }

 private:
  bool has_leak() const { return std::ranges::any_of(records_, &PinRecord::is_leak); }
  bool has_note(NoteKind kind) const {
    return std::ranges::count(result_.notes, kind, &Note::kind) > 0;
  }

  // Loaders that piled up for a while took threads, files and classes with them. No dump measures
  // the heap of those that went, or that are held softly.
  Explained explained_by_pins() const {
    const bool have_expired = std::ranges::any_of(result_.notes, [](const Note& note) {
      return note.kind == NoteKind::kSlowRelease && !note.pins.front().pile;
    });
    const bool pile_up = !survivors_.piling_type.empty();
    const bool are_unmeasured =
        have_expired || has_note(NoteKind::kSoftOnly) || (pile_up && evidence_.dumps.empty());
    return {.counts = !std::ranges::all_of(result_.leaks, &Leak::is_of_objects) || have_expired,
            .cap = pile_up,
            .heap = are_unmeasured && !has_note(NoteKind::kKnownLeak),
            .memory = are_unmeasured || !result_.leaks.empty() || has_note(NoteKind::kKnownLeak) ||
                      has_note(NoteKind::kThreadGrowth),
            .by_objects = cost_of_all(records_),
            .heap_by_dumps = dumps_of_objects(evidence_).size() > 2 && !growth_without_holder_ &&
                             !loaders_take_heap()};
  }

  bool loaders_take_heap() const {
    return std::ranges::any_of(records_, [](const PinRecord& pin) {
      return !pin.of_objects && pin.state == PinState::kGrowing && !pin.is_accepted();
    });
  }

  void note_lack_of_unloading() {
    const Totals& totals = evidence_.totals;
    if (2 * totals.barren <= totals.judged) return;
    result_.notes.push_back({.kind = NoteKind::kNothingUnloaded,
                             .remark = remark::NothingUnloaded{totals.barren, totals.judged}});
  }

  // The one of the blamed pins that the verdict speaks of.
  const PinRecord& leading_pin(const std::vector<const PinRecord*>& blamed) const {
    const std::string headline = findings_of(result_.leaks).front().pin().fingerprint;
    const auto is_in_headline = [&](const PinRecord* pin) {
      if (pin->of_objects) return pin->of_objects->fingerprint == headline;
      return std::ranges::any_of(pin->sightings[pin->shown].holdings, [&](const auto& each) {
        return each.second->pin.fingerprint == headline;
      });
    };
    return *std::ranges::max(blamed, {}, is_in_headline);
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

  // The generations just before a run's end are no sign of anything: hosts often keep them. A pin
  // that lets loaders go is in doubt only if the run was cut short while it held more than ever.
  bool is_in_doubt(const PinRecord& pin) const {
    const PinFacts& facts = pin.facts;
    // Of the many holders of objects that gain now and then, only one that has just begun counts.
    if (facts.gains) {
      const PinFacts::Gains& gains = *facts.gains;
      const bool gains_much = gains.loop_builds || gains.newer.rate() * kLeastGenerations >= 1;
      return pin.standing() == Standing::kInDoubt && evidence_.shortage && gains_much &&
             gains.newer.rate() >= gains.older.rate();
    }
    if (pin.standing() != Standing::kInDoubt ||
        facts.last().iteration - facts.generations.oldest <= kSoonIterations)
      return false;
    const bool holds_more_than_ever =
        &*std::ranges::max_element(facts.dumps, {}, &PinFacts::AtDump::held) == &facts.last();
    return !facts.has_let_go() || (evidence_.shortage && holds_more_than_ever);
  }

  // Why the old loaders leave a doubt, if they do.
  std::optional<Ground> doubt() const {
    if (evidence_.dumps.empty() && !survivors_.piling_type.empty())
      return ground::NoDump{survivors_.piling_type, policy_.dump_when == DumpWhen::kNever};
    if (const std::string type = unexplained_type(); !type.empty()) return ground::NoPath{type};
    const bool has_idled =
        evidence_.shortage && evidence_.paused_since_sample > 2 * kSlowPaceSeconds;
    if (has_idled && std::ranges::count(records_, Ruling::kFreedByWaiting, &PinRecord::ruling) > 0)
      return ground::WentWhileIdle();
    const auto filling =
        std::ranges::find_if(records_, [&](const PinRecord& pin) { return is_in_doubt(pin); });
    if (filling == records_.end()) return std::nullopt;
    if (filling->of_objects) return ground::StillFilling{.suspect = filling->of_objects->suspect};
    return ground::StillFilling{filling->type, static_cast<int>(filling->last().loaders.size())};
  }

  // A budget for the heap has been checked against the samples.
  std::optional<Ground> doubt_of_heap() const {
    using enum ground::HeapGrows::Why;
    if (policy_.budgets.contains(std::string(kHeap.key))) return std::nullopt;
    if (const std::optional<double> rate = unexamined_growth(evidence_, policy_)) {
      return ground::HeapGrows{
          *rate, policy_.dump_when == DumpWhen::kNever ? kDumpsForbidden : kTooFewDumps};
    }
    if (growth_without_holder_) return ground::HeapGrows{*growth_without_holder_, kNoHolder};
    return std::nullopt;
  }

  // Why the run cannot pass, if it cannot.
  std::optional<Ground> missing_evidence() const {
    if (std::optional<Ground> why = doubt()) return why;
    if (std::optional<Ground> why = lack_of_coverage(evidence_, policy_)) return why;
    if (lacks_samples_for_budgets(evidence_, policy_)) return ground::TooFewForBudgets();
    return doubt_of_heap();
  }

  Ground acquittal() const {
    ground::Acquitted acquitted = coverage_of(evidence_, policy_);
    acquitted.has_accepted_leaks = has_note(NoteKind::kKnownLeak);
    acquitted.has_soft_growth = has_note(NoteKind::kSoftOnly);
    for (const auto& [kind, resource] : {std::pair(NoteKind::kThreadGrowth, kThreads),
                                         std::pair(NoteKind::kDescriptorGrowth, kDescriptors),
                                         std::pair(NoteKind::kMemoryGrowth, kResident)}) {
      if (has_note(kind)) acquitted.growing.push_back(resource);
    }
    for (const remark::Ignored& pile : ignored_piles(evidence_, policy_))
      acquitted.ignored_loaders += pile.loaders;
    for (const PinRecord& pin : records_) {
      if (pin.ruling == Ruling::kTolerated && !pin.is_accepted())
        acquitted.tolerated_loaders = std::max(acquitted.tolerated_loaders, pin.facts.last().held);
    }
    return acquitted;
  }

  // The end of `duration` is no early stop where that is all that the scenario asks for.
  std::optional<EarlyStop> early_stop() const {
    if (!evidence_.shortage) return std::nullopt;
    const bool is_as_planned =
        policy_.iterations == INT_MAX || evidence_.iterations() >= policy_.iterations;
    if (evidence_.shortage == Shortage::kTime && is_as_planned) return std::nullopt;
    return EarlyStop{*evidence_.shortage, evidence_.iterations()};
  }

  const std::string& trouble() const {
    if (evidence_.failure) return evidence_.failure->text;
    return evidence_.obstacle.empty() ? evidence_.dump_trouble : evidence_.obstacle;
  }

  void conclude(Verdict verdict, Ground ground) {
    result_.verdict = verdict;
    result_.reasons = {{evidence_.target, std::move(ground), trouble(), early_stop()}};
  }

  void decide(const std::vector<const PinRecord*>& blamed, const Explained& explained) {
    const std::optional<FailureRecord>& failure = evidence_.failure;
    if (has_leak()) {
      const PinRecord& pin = leading_pin(blamed);
      conclude(Verdict::kLeak,
               ground::PinConvicted{pin.ruling, pin.facts,
                                    pin.of_objects ? pin.facts.dumps.size() - 1 : pin.shown,
                                    policy_.max_held, budgets_broken_by(pin.facts, policy_)});
    } else if (auto broken = broken_budgets(evidence_, policy_, explained);
               !broken.overruns.empty()) {
      demote_findings(result_);
      conclude(Verdict::kLeak, std::move(broken));
    } else if (failure && failure->out_of_metaspace) {
      conclude(Verdict::kInconclusive, ground::OutOfMetaspace());
    } else if (failure) {
      conclude(Verdict::kFailed, ground::Failed());
    } else if (!evidence_.obstacle.empty()) {
      conclude(Verdict::kInconclusive, ground::Obstructed());
    } else if (!blamed.empty()) {
      const PinRecord& pin = leading_pin(blamed);
      conclude(Verdict::kInconclusive,
               ground::Unconfirmed{
                   pin.ruling, pin.facts.limit, policy_.confirm,
                   pin.facts.last().oldest_seconds < policy_.confirm && !pin.of_objects});
    } else if (std::optional<Ground> missing = missing_evidence()) {
      conclude(Verdict::kInconclusive, std::move(*missing));
    } else {
      conclude(Verdict::kPass, acquittal());
    }
  }

  const Evidence& evidence_;
  const Policy& policy_;
  std::vector<PinRecord> records_;
  Survivors survivors_;
  std::optional<double> growth_without_holder_;
  Judgement result_;
};

}  // namespace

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
  for (Judgement& one : each) {
    if (one.verdict == all.verdict) std::ranges::move(one.reasons, std::back_inserter(all.reasons));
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
  target.cut_short = evidence.shortage.has_value();
  target.shortage = evidence.shortage;
  target.caps = evidence.caps;
  target.failure = evidence.failure;
  target.obstacle = evidence.obstacle;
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
