#include "analyzers/verdict/planner.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "analyzers/verdict/inquiry.h"
#include "analyzers/verdict/series.h"

namespace leakloop::verdict {
namespace {

using enum Step::Kind;

constexpr int kEarliestStop = 21;

class Planner {
 public:
  Planner(const Evidence& evidence, const Policy& policy)
      : evidence_(evidence),
        policy_(policy),
        count_(evidence.iterations()),
        now_(evidence.samples.back().seconds),
        pace_(count_ == 0 ? 0 : (now_ - evidence.samples.front().seconds) / count_) {}

  Step next() const { return policy_.mode == Mode::kStrict ? next_strict() : next_trend(); }

  std::vector<Suspect> unexamined(bool include_unsettled) const {
    std::vector<Suspect> suspects;
    for (const Trend& trend : read_trends(evidence_, policy_)) {
      const bool may_rise = include_unsettled && trend.shape == Trend::Shape::kUnsettled &&
                            trend.last - trend.suspect.baseline >= kLeastGrowth;
      if ((trend.shape == Trend::Shape::kRising || may_rise) && !was_examined(trend.suspect.type)) {
        suspects.push_back(trend.suspect);
      }
    }
    return suspects;
  }

 private:
  bool time_is_up() const { return policy_.duration && now_ + pace_ >= *policy_.duration; }

  // A run with a duration keeps some of it back for an inquiry.
  bool plan_is_over_at(int count, double seconds) const {
    if (count >= policy_.iterations) return true;
    if (!policy_.duration) return false;
    const double inquiry = 3 * kUsualSpan * pace_ + 2 * policy_.settle + 1.25 * kThreadLifeSeconds;
    return seconds >= *policy_.duration - std::min(inquiry, *policy_.duration / 2);
  }
  bool plan_is_over() const { return plan_is_over_at(count_, now_); }

  bool runs_by_the_clock() const { return policy_.duration && count_ < policy_.iterations; }

  // Reading the trends takes a pass over all samples, so a long run does it ever more rarely.
  bool is_checkpoint() const {
    return count_ % std::max(1U, std::bit_floor(static_cast<unsigned>(count_)) / 32) == 0;
  }

  // A daemon that expires writes no dump, so the evidence must be taken before.
  bool daemon_expires_soon() const {
    constexpr int kNotice = 6;
    if (evidence_.expires_at == 0) return false;
    const std::optional<int> end = forecast(evidence_, policy_);
    return end && *end <= evidence_.last_iteration() + kNotice;
  }

  bool was_examined(const std::string& type) const {
    return std::ranges::any_of(evidence_.inquiries, [&](const Inquiry& inquiry) {
      const auto suspect = std::ranges::find(inquiry.suspects, type, &Suspect::type);
      if (suspect == inquiry.suspects.end()) return false;
      const int opened = inquiry.iteration - evidence_.origin;
      const int closed = inquiry.dumps.empty() ? inquiry.iteration : inquiry.dumps.back().iteration;
      const int age = evidence_.last_iteration() - closed;
      const double opened_at = evidence_.sample_at(inquiry.iteration).seconds;
      // An early acquittal says little about the end of the run.
      return plan_is_over_at(opened, opened_at) || age < (plan_is_over() ? 1 : opened);
    });
  }

  bool any_suspect(const Inquiry& inquiry, Outcome wanted) const {
    return std::ranges::any_of(inquiry.suspects, [&](const Suspect& suspect) {
      return outcome_of(inquiry, suspect, evidence_, policy_) == wanted;
    });
  }

  bool has_settled() const { return settling_at(evidence_, evidence_.last_iteration()) != nullptr; }

  Step settle(const std::vector<Suspect>& suspects) const {
    Step step{kSettle};
    for (const Suspect& suspect : suspects) {
      step.goals[suspect.type] = resting_count(suspect.type, evidence_, policy_);
    }
    return step;
  }

  bool should_have_grown(const Suspect& suspect, int opened, const DumpFindings& dump) const {
    const int elapsed = evidence_.last_iteration() - dump.iteration;
    const int gained = count_at(evidence_, suspect.type, evidence_.last_iteration()) -
                       count_at(evidence_, suspect.type, dump.iteration);
    const double expected = std::ceil(kLeastGrowth / std::max(suspect.per_iteration, 1e-9));
    // A count that stands still gets twice the time that it should need; one that fell gets none.
    const double longest = std::max(2 * kUsualSpan, opened - evidence_.origin);
    if (gained >= 0 && gained < kLeastGrowth) {
      return elapsed >= std::clamp<double>(2 * expected, 2 * kUsualSpan, longest);
    }
    return elapsed >= kUsualSpan || daemon_expires_soon();
  }

  // kDone if the inquiry is closed.
  Step pursue(const Inquiry& inquiry) const {
    std::vector<Suspect> open;
    std::ranges::copy_if(inquiry.suspects, std::back_inserter(open), [&](const Suspect& suspect) {
      return outcome_of(inquiry, suspect, evidence_, policy_) == Outcome::kOpen;
    });
    const bool waits = any_suspect(inquiry, Outcome::kWaitingForThreads);
    if (open.empty() && !waits) return {kDone};
    if (inquiry.dumps.empty()) {
      if (!has_settled()) return settle(open);
      return {policy_.dump_when == DumpWhen::kNever ? kDone : kDump};
    }

    const DumpFindings& last = inquiry.dumps.back();
    if (last.iteration == evidence_.last_iteration()) return {time_is_up() ? kDone : kIterate};
    if (!time_is_up() && !has_settled()) {
      if (waits && now_ < inquiry.dumps.front().seconds + kThreadLifeSeconds) return {kLinger};
      const auto is_due = [&](const Suspect& suspect) {
        return should_have_grown(suspect, inquiry.iteration, last);
      };
      if (!std::ranges::all_of(open, is_due)) return {kIterate};
      const auto is_slow = [&](const Suspect& each) {
        return releases_slowly(evidence_, each.type);
      };
      if (std::ranges::any_of(open, is_slow)) return settle(open);
    }
    return {kDump};
  }

  Step next_trend() const {
    if (!evidence_.inquiries.empty()) {
      const Inquiry& inquiry = evidence_.inquiries.back();
      if (any_suspect(inquiry, Outcome::kConvicted)) {
        const bool goes_on = runs_by_the_clock() && !time_is_up() && !policy_.stop_on_leak;
        return {goes_on ? kIterate : kDone};
      }
      if (Step step = pursue(inquiry); step.kind != kDone) return step;
    }
    if (time_is_up()) return {kDone};

    const bool is_last_chance = !runs_by_the_clock() && count_ / 2 >= policy_.iterations;
    const bool looks_early = policy_.stop_on_leak && count_ >= kEarliestStop;
    const bool looks = plan_is_over() ? !runs_by_the_clock() || is_checkpoint()
                                      : (looks_early && is_checkpoint()) || daemon_expires_soon();
    if (looks) {
      std::vector<Suspect> suspects = unexamined(is_last_chance || runs_by_the_clock());
      if (!suspects.empty()) return {kOpenInquiry, std::move(suspects)};
    }
    if (!plan_is_over() || runs_by_the_clock()) return {kIterate};
    const auto earns_more = [&](const Trend& trend) {
      return trend.shape == Trend::Shape::kUnsettled && !was_examined(trend.suspect.type);
    };
    const bool extends =
        !is_last_chance && std::ranges::any_of(read_trends(evidence_, policy_), earns_more);
    return {extends ? kIterate : kDone};
  }

  // The types that now have more loaders than `allowed` says.
  template <class Allowed>
  std::vector<Suspect> above(Allowed allowed) const {
    std::vector<Suspect> suspects;
    for (const auto& [type, count] : evidence_.samples.back().families) {
      if (!policy_.judges(type)) continue;
      if (count.loaders > allowed(type)) suspects.push_back({type, allowed(type)});
    }
    return suspects;
  }

  // A dump also holds loaders that never loaded a class, which the JVM does not count.
  int strict_limit(const DumpFindings& baseline, const std::string& type) const {
    int strong = 0;
    for (const Family& family : baseline.families) {
      strong += family.type == type ? family.strong : 0;
    }
    return std::min(strong, count_at(evidence_, type, baseline.iteration)) + policy_.tolerance;
  }

  Step next_strict() const {
    if (count_ < policy_.warmup) return {plan_is_over() ? kDone : kIterate};
    const auto resting = [&](const std::string& type) {
      return resting_count(type, evidence_, policy_);
    };
    if (!evidence_.baseline) {
      const std::vector<Suspect> raised = above(resting);
      return raised.empty() || has_settled() ? Step{kDumpBaseline} : settle(raised);
    }
    const DumpFindings& baseline = *evidence_.baseline;
    const bool goes_on = count_ < policy_.iterations &&
                         now_ + pace_ + policy_.settle < policy_.duration.value_or(HUGE_VAL);
    if (evidence_.inquiries.empty()) {
      if (goes_on) return {kIterate};
      return {kOpenInquiry,
              above([&](const std::string& type) { return strict_limit(baseline, type); })};
    }
    const Inquiry& inquiry = evidence_.inquiries.back();
    if (!inquiry.dumps.empty()) return {kDone};
    if (inquiry.suspects.empty() || has_settled()) return {kDump};
    Step step{kSettle};
    for (const Suspect& suspect : inquiry.suspects) step.goals[suspect.type] = suspect.baseline;
    return step;
  }

  const Evidence& evidence_;
  const Policy& policy_;
  int count_;
  double now_;
  double pace_;  // Seconds an iteration.
};

}  // namespace

Step next_step(const Evidence& evidence, const Policy& policy) {
  if (!evidence.obstacle.empty() || evidence.mishap) return {kDone};
  return evidence.samples.empty() ? Step{kIterate} : Planner(evidence, policy).next();
}

Inquiry post_mortem_inquiry(const Evidence& evidence, const Policy& policy) {
  Inquiry inquiry{.iteration = evidence.last_iteration(), .post_mortem = true};
  if (evidence.samples.empty()) return inquiry;
  Policy shortened = policy;  // The end may have come during the warm-up.
  shortened.warmup = std::min(policy.warmup, evidence.iterations() / 3);
  for (const auto& [type, count] : evidence.samples.back().families) {
    if (!policy.judges(type)) continue;
    const Series counts = after_warmup(evidence, shortened, loaders_of_type(type));
    if (!counts.empty() && counts.back() > counts.front() && !has_levelled_off(counts)) {
      inquiry.suspects.push_back({type, static_cast<int>(counts.front()), slope(counts)});
    }
  }
  return inquiry;
}

std::vector<Suspect> unexamined_suspects(const Evidence& evidence, const Policy& policy) {
  if (evidence.samples.empty() || policy.mode == Mode::kStrict) return {};
  return Planner(evidence, policy).unexamined(/*include_unsettled=*/true);
}

}  // namespace leakloop::verdict
