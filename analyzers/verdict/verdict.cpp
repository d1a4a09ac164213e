#include "analyzers/verdict/verdict.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "analyzers/model/loader_types.h"
#include "analyzers/verdict/budgets.h"
#include "analyzers/verdict/inquiry.h"
#include "analyzers/verdict/planner.h"
#include "analyzers/verdict/series.h"
#include "support/text.h"

namespace leakloop::verdict {
namespace {

constexpr int kLeastIterations = 18;
constexpr size_t kLeastAfterWarmup = 9;

// Reflection and method handles load and unload a few classes in any JVM, so one or two active
// iterations prove nothing. Nor do early ones, if the redeploy has stopped working since.
bool is_idle(const Evidence& evidence, const Policy& policy) {
  const Series active = after_warmup(evidence, policy, [](const Sample& sample) {
    return sample.served || sample.loaded > 0 || sample.unloaded > 0 ? 1 : 0;
  });
  const auto last_third = std::span(active).last((active.size() + 2) / 3);
  return std::ranges::count(active, 1) < std::min<int64_t>(3, (std::ssize(active) + 1) / 2) ||
         std::ranges::count(last_third, 1) == 0;
}

// A host that catches OutOfMemoryError goes on answering, and its counts level off.
bool is_stopped_by_cap(const Evidence& evidence, const Policy& policy) {
  if (evidence.max_metaspace == 0 || evidence.samples.empty()) return false;
  const Series committed = after_warmup(evidence, policy, &Sample::metaspace_committed);
  int64_t margin = evidence.max_metaspace / 25;
  for (size_t index = 1; index < committed.size(); ++index) {
    margin = std::max(margin, committed[index] - committed[index - 1]);
  }
  const Sample& last = evidence.samples.back();
  return last.metaspace_committed + margin >= evidence.max_metaspace &&
         total_loaders(last.families) >
             total_loaders(evidence.sample_at(evidence.origin + 1).families);
}

// A family that holds another one frees more, and is the one to fix.
std::pair<int, int> weight_of(const Leak& leak) { return {leak.freed_loaders, leak.loaders}; }

class Judge {
 public:
  Judge(const Evidence& evidence, const Policy& policy) : evidence_(evidence), policy_(policy) {}

  Judgement judge() {
    hear_inquiries();
    note_the_series();
    decide();
    for (Note& note : result_.notes) note.target = evidence_.target;
    return result_;
  }

 private:
  // For each type, the last word counts; but a conviction stands.
  void hear_inquiries() {
    std::map<std::string, std::pair<const Inquiry*, const Suspect*>> last_words;
    for (const Inquiry& inquiry : evidence_.inquiries) {
      for (const Suspect& suspect : inquiry.suspects) {
        auto& [earlier, earlier_suspect] = last_words[suspect.type];
        const bool stands = earlier != nullptr && outcome_of(*earlier, *earlier_suspect, evidence_,
                                                             policy_) == Outcome::kConvicted;
        if (!stands) last_words[suspect.type] = {&inquiry, &suspect};
      }
    }
    for (const auto& [type, word] : last_words) {
      examined_.insert(type);
      hear(*word.first, *word.second);
    }
  }

  void hear(const Inquiry& inquiry, const Suspect& suspect) {
    const std::string& type = suspect.type;
    switch (outcome_of(inquiry, suspect, evidence_, policy_)) {
      case Outcome::kConvicted:
        convicted_ = true;
        std::ranges::move(leaks_of(inquiry, suspect, evidence_, policy_),
                          std::back_inserter(result_.leaks));
        break;
      case Outcome::kKnown:
        for (const Leak& leak : leaks_of(inquiry, suspect, evidence_, policy_)) note_known(leak);
        break;
      case Outcome::kOpen:
      case Outcome::kWaitingForThreads:
        doubt_about(type);
        break;
      case Outcome::kUnexplained:
        doubt_ = fmt::format(
            "Loaders of {} pile up and survive full collections, but the dump shows no strong or "
            "soft path to them. They may wait for a blocked finalizer, or hang on something that "
            "dumps omit, such as native code or the stack of a virtual thread.",
            type);
        break;
      case Outcome::kThreadsEnded:
        note_passing_threads(inquiry, suspect);
        break;
      case Outcome::kSoftOnly:
        for (const Family& family : inquiry.dumps.back().families) {
          if (family.type == type && family.soft > 0)
            result_.notes.push_back(soft_only_note(family));
        }
        break;
      case Outcome::kFellBack:
      case Outcome::kBounded:
        note_bounded(inquiry, suspect);
        break;
      case Outcome::kIgnored:
        break;
    }
  }

  void doubt_about(const std::string& type) {
    doubt_ = fmt::format(
        "Loaders of {} keep rising, but only dumps can tell a leak from a cache, {}", type,
        policy_.dump_when == DumpWhen::kNever
            ? "and dump.when is never. Set it to leak."
            : "and the run ended before they could. Give it more time.");
  }

  void note_known(const Leak& leak) {
    Note note{NoteKind::kKnownLeak};
    std::ranges::copy_if(leak.pins, std::back_inserter(note.pins),
                         [](const Pin& pin) { return !pin.known.empty(); });
    note.text = fmt::format("{} leaks {}, through accepted pins only.", leak.family,
                            count_of(leak.loaders, "loader"));
    result_.notes.push_back(std::move(note));
  }

  void note_passing_threads(const Inquiry& inquiry, const Suspect& suspect) {
    for (const Leak& leak : leaks_of(inquiry, suspect, evidence_, policy_)) {
      result_.notes.push_back(
          {.kind = NoteKind::kSlowRelease,
           .text = fmt::format("{}: threads hold {}, but those threads end and let go of them. "
                               "On a thread that stays, this would be a leak.",
                               leak.family, count_of(leak.loaders, "old loader")),
           .pins = leak.pins});
    }
  }

  void note_bounded(const Inquiry& inquiry, const Suspect& suspect) {
    if (releases_slowly(evidence_, suspect.type)) {
      result_.notes.push_back(
          {NoteKind::kSlowRelease,
           fmt::format("Loaders of {} are released late: they piled up while the "
                       "loop ran, and went during a wait of at most {}.",
                       suspect.type, format_duration(policy_.settle))});
    } else if (policy_.mode == Mode::kTrend && !inquiry.post_mortem) {
      result_.notes.push_back(
          {NoteKind::kBounded,
           fmt::format("Loaders of {} rose at first, but the strongly held ones did not "
                       "grow from one dump to the next.",
                       suspect.type)});
    }
  }

  void note_the_series() {
    for (const Trend& trend : read_trends(evidence_, policy_)) {
      const std::string& type = trend.suspect.type;
      int first = count_at(evidence_, type, evidence_.origin);
      if (first == 0)
        first = count_at(evidence_, type, evidence_.origin + 1);  // Nothing was deployed.
      if (examined_.contains(type) || trend.shape == Trend::Shape::kRising) continue;
      if (trend.last <= first || evidence_.mishap) continue;
      result_.notes.push_back(
          {NoteKind::kBounded,
           fmt::format("Loaders of {} went from {} to {}, and do not keep rising.", type, first,
                       trend.last)});
    }
    if (!convicted_)
      std::ranges::move(growth_notes(evidence_, policy_), std::back_inserter(result_.notes));

    const Series barren = after_warmup(evidence_, policy_, [](const Sample& sample) {
      return sample.loaded > 0 && sample.unloaded == 0 && !sample.served ? 1 : 0;
    });
    if (2 * std::ranges::count(barren, 1) > std::ssize(barren)) {
      result_.notes.push_back(
          {NoteKind::kNothingUnloaded,
           fmt::format("{} of {} iterations after the warm-up loaded classes and unloaded none.",
                       std::ranges::count(barren, 1), barren.size())});
    }
  }

  // Why the run cannot pass; empty if it can.
  std::string missing_evidence() {
    const int iterations = evidence_.iterations();
    const size_t judged = after_warmup(evidence_, policy_, &Sample::classes).size();
    for (const Suspect& suspect : unexamined_suspects(evidence_, policy_))
      doubt_about(suspect.type);
    if (!doubt_.empty()) return doubt_;
    if (is_stopped_by_cap(evidence_, policy_)) {
      return "Loaders rose until the metaspace cap was full, so the cap may be all that stopped "
             "them. Raise it and run again.";
    }
    if (policy_.mode == Mode::kStrict) {
      if (judged == 0 || evidence_.inquiries.empty() || evidence_.inquiries.back().dumps.empty()) {
        return "No iteration came after the warm-up. Raise loop.iterations or lower loop.warmup.";
      }
    } else if (iterations < kLeastIterations || judged < kLeastAfterWarmup) {
      return fmt::format(
          "{} ({} after the warm-up) cannot rule out a slow leak. Run at least {}, with {} after "
          "the warm-up, or set assert.loaders.mode to strict.",
          count_of(iterations, "iteration"), judged, kLeastIterations, kLeastAfterWarmup);
    }
    if ((policy_.heap_budget || policy_.metaspace_budget) && judged < kLeastAfterWarmup) {
      return fmt::format("A budget needs {} iterations after the warm-up.", kLeastAfterWarmup);
    }
    if (!policy_.allow_idle && is_idle(evidence_, policy_)) {
      return "The loop did next to nothing in the target: after the warm-up, classes did not keep "
             "coming or going. Check that this is the right JVM and that the redeploy works, or "
             "set assert.allow_idle.";
    }
    return "";
  }

  std::string acquittal() const {
    const Series unloaded = after_warmup(evidence_, policy_, &Sample::unloaded);
    int64_t total = 0;
    for (const int64_t count : unloaded) total += count;
    const bool has_known = std::ranges::count(result_.notes, NoteKind::kKnownLeak, &Note::kind) > 0;
    const bool has_soft = std::ranges::count(result_.notes, NoteKind::kSoftOnly, &Note::kind) > 0;
    return fmt::format("No {}loaders leaked in {}; {} unloaded after the warm-up.{}",
                       has_known ? "other " : "", count_of(evidence_.iterations(), "iteration"),
                       count_of(total, "class"),
                       has_soft ? " But softly held loaders pile up." : "");
  }

  void conclude(Verdict verdict, std::string reason) {
    result_.verdict = verdict;
    result_.reason = std::move(reason);
  }

  void decide() {
    const std::optional<Mishap>& mishap = evidence_.mishap;
    if (convicted_) {
      conclude(Verdict::kLeak, conviction(result_.leaks) + (mishap ? " " + mishap->text : ""));
    } else if (mishap && mishap->out_of_metaspace) {
      conclude(Verdict::kInconclusive,
               mishap->text + " No dump shows a leak. Raise max_metaspace and run again.");
    } else if (mishap) {
      conclude(Verdict::kFailed, mishap->text);
    } else if (!evidence_.obstacle.empty()) {
      conclude(Verdict::kInconclusive, evidence_.obstacle);
    } else if (std::string budget = broken_budget(evidence_, policy_); !budget.empty()) {
      conclude(Verdict::kLeak, std::move(budget));
    } else if (std::string missing = missing_evidence(); !missing.empty()) {
      conclude(Verdict::kInconclusive, std::move(missing));
    } else {
      conclude(Verdict::kPass, acquittal());
    }
  }

  const Evidence& evidence_;
  const Policy& policy_;
  Judgement result_;
  std::set<std::string> examined_;
  std::string doubt_;
  bool convicted_ = false;
};

void note_unused_entries(Judgement& judgement, const Policy& policy) {
  std::map<std::string, std::string> unused = policy.known;
  const auto strike = [&](const auto& holders) {
    for (const auto& holder : holders) {
      for (const Pin& pin : holder.pins) unused.erase(pin.fingerprint);
    }
  };
  strike(judgement.leaks);
  strike(judgement.notes);
  for (const auto& [fingerprint, reason] : unused) {
    judgement.notes.push_back(
        {NoteKind::kKnownLeakGone,
         fmt::format("The known leak {} ({}) no longer occurs; remove its entry.", fingerprint,
                     reason)});
  }
}

}  // namespace

std::string conviction(const std::vector<Leak>& leaks) {
  if (leaks.empty()) return "Strongly held loaders keep growing.";
  const Leak& worst = *std::ranges::max_element(leaks, {}, weight_of);
  const auto pin = std::ranges::find(worst.pins, "", &Pin::known);
  return fmt::format("{} leaks: {} strongly held, {:.2g} more each iteration{}.", worst.family,
                     count_of(worst.loaders, "old loader"), worst.per_iteration.value_or(0),
                     pin == worst.pins.end() ? "" : ", through " + pin->suspect);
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
    std::ranges::move(one.notes, std::back_inserter(all.notes));
    std::ranges::move(one.leaks, std::back_inserter(all.leaks));
  }
  std::ranges::stable_sort(all.leaks, std::greater(), weight_of);
  if (all.verdict == Verdict::kPass || all.verdict == Verdict::kLeak) {
    note_unused_entries(all, policy);
  }
  return all;
}

void describe_series(const Evidence& evidence, const Policy& policy, TargetResult& target) {
  target.first_iteration = evidence.origin;
  target.max_metaspace = evidence.max_metaspace;
  target.loaders_per_iteration = slope(after_warmup(
      evidence, policy, [](const Sample& sample) { return total_loaders(sample.families); }));
  target.metaspace_per_iteration = slope(after_warmup(evidence, policy, &Sample::metaspace_used));
  target.heap_per_iteration = slope(after_warmup(evidence, policy, &Sample::heap_used));
  const bool will_run_out = target.verdict == Verdict::kLeak && !evidence.mishap;
  target.forecast = will_run_out ? forecast(evidence, policy) : std::nullopt;
}

}  // namespace leakloop::verdict
