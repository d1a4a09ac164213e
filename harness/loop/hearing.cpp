#include "harness/loop/hearing.h"

#include <algorithm>
#include <cmath>
#include <list>
#include <map>

#include "analyzers/model/finding.h"
#include "analyzers/verdict/room.h"
#include "analyzers/verdict/thresholds.h"
#include "analyzers/verdict/verdict.h"

namespace leakloop {
namespace {

// The loader of one iteration is old only after the next.
constexpr int kIterationsOfFirstRound = 2;
constexpr int kMostDearIterations = 3;
constexpr double kMostSeconds = 10;
constexpr size_t kMostFindings = 6;

void for_each_pin(DumpFindings& dump, const std::function<void(Pin&)>& visit) {
  for (Family& family : dump.families) {
    for (Holding& holding : family.holdings) visit(holding.pin);
  }
  if (dump.objects) std::ranges::for_each(dump.objects->pins, visit);
}

// One target, while its witness is there.
class Hearing {
 public:
  Hearing(Defendant defendant, const verdict::Policy& policy)
      : defendant_(defendant), later_(*defendant.evidence) {
    const verdict::Judgement judgement = verdict::judge(later_, policy);
    if (judgement.verdict != Verdict::kLeak) return;
    std::set<std::string> classes;
    for (const Finding& finding : findings_of(judgement.leaks)) {
      const Pin& pin = finding.pin();
      const std::vector<std::string> own = pin.explanation.value_or(Explanation()).new_classes;
      if (own.empty() || unseen_.size() == kMostFindings) continue;
      unseen_.insert(pin.fingerprint);
      classes.insert(own.begin(), own.end());
    }
    room_ = room_for_more(judgement);
    if (!classes.empty() && room_ >= kMostDearIterations)
      witness_ = defendant.target->summon_witness(classes);
  }

  bool is_open() const { return witness_ && !unseen_.empty(); }
  double room() const { return room_; }
  double seconds_of_a_dump() const { return later_.dumps.back().cost_seconds; }

  // The loaders' lives tell the next dump which of them are old.
  void follow(int iteration, double seconds) {
    later_.lives.follow(defendant_.target->census(),
                        {later_.target, later_.last_sample().pid, iteration, seconds});
  }

  void listen(int iteration, double seconds) {
    witness_->testify();
    DumpFindings heard = defendant_.target->examine_in_passing([&]() -> const verdict::Evidence& {
      follow(iteration, seconds);
      return later_;
    });
    std::map<std::string, const Pin*> seen;
    for_each_pin(heard, [&](const Pin& pin) {
      if (!pin.stack.empty()) seen.try_emplace(pin.fingerprint, &pin);
    });
    for (DumpFindings& dump : defendant_.evidence->dumps) {
      for_each_pin(dump, [&](Pin& pin) {
        if (const auto later = seen.find(pin.fingerprint); later != seen.end())
          take_sites(*later->second, pin);
      });
    }
    std::erase_if(unseen_,
                  [&](const std::string& fingerprint) { return seen.contains(fingerprint); });
  }

 private:
  static void take_sites(const Pin& later, Pin& pin) {
    pin.sites = later.sites;
    pin.stack = later.stack;
    if (pin.explanation && later.explanation) pin.explanation->library = later.explanation->library;
  }

  // In iterations. Each leaks some more, and no cap says how many threads or files are too many.
  double room_for_more(const verdict::Judgement& judgement) const {
    const bool takes_only_memory = std::ranges::all_of(judgement.leaks, [](const Leak& leak) {
      const Cost<int64_t> cost = leak.pins.front().pile.value_or(Pile()).cost;
      return leak.is_of_objects() && cost.threads + cost.descriptors + cost.direct_bytes == 0;
    });
    const double runs = takes_only_memory ? verdict::kMostPlans : 1;
    return std::min(verdict::room_in_iterations(later_).iterations / 2, runs * later_.iterations());
  }

  Defendant defendant_;
  verdict::Evidence later_;       // A copy, which goes on past the verdict.
  std::set<std::string> unseen_;  // Fingerprints.
  double room_ = 0;
  std::unique_ptr<Witness> witness_;
};

// A first round is mostly enough. The second is for a leak that spares some iterations, and for a
// thread that is slow to show its allocations.
void hold(std::list<Hearing>& hearings, Workload& workload, const verdict::Policy& policy,
          int last_iteration, double pace) {
  const double start = workload.seconds();
  int done = 0;
  for (const auto& [iterations, seconds] :
       {std::pair(kIterationsOfFirstRound, 0.2), std::pair(kMostDearIterations, kMostSeconds)}) {
    hearings.remove_if([](const Hearing& each) { return !each.is_open(); });
    double dumps = 0;
    double room = HUGE_VAL;
    for (const Hearing& each : hearings) {
      dumps += each.seconds_of_a_dump();
      room = std::min(room, each.room());
    }
    const int done_before = done;
    for (; !hearings.empty() && done + 1 <= room; ++done) {
      const double end = workload.seconds() + pace + dumps;
      if (end > policy.duration.value_or(HUGE_VAL) || (done >= iterations && end > start + seconds))
        break;
      const double before = workload.seconds();
      workload.iterate(last_iteration + done + 1);
      pace = workload.seconds() - before;
      for (Hearing& each : hearings) each.follow(last_iteration + done + 1, workload.seconds());
    }
    if (done == done_before) return;
    for (Hearing& each : hearings) each.listen(last_iteration + done, workload.seconds());
  }
}

}  // namespace

void hear_witnesses(std::span<const Defendant> all, Workload& workload, LoopListener& listener,
                    const verdict::Policy& policy, int iteration) {
  const auto has_ended_early = [](const Defendant& each) {
    return each.evidence->shortage || each.evidence->failure;
  };
  if (std::ranges::any_of(all, has_ended_early)) return;
  try {
    std::list<Hearing> hearings;
    double pace = 0;
    for (const Defendant& each : all) {
      if (hearings.emplace_back(each, policy).is_open())
        pace = each.evidence->seconds_per_iteration();
    }
    if (std::ranges::none_of(hearings, &Hearing::is_open)) return;
    listener.announce("the verdict is fixed; iterating a little more, to see the line that leaks");
    hold(hearings, workload, policy, iteration, pace);
  } catch (const std::exception& error) {
    listener.announce(fmt::format("the lines stay inferred: {}", error.what()));
  }
}

}  // namespace leakloop
