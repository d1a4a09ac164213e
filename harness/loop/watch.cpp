#include "harness/loop/watch.h"

#include <climits>

#include "analyzers/verdict/verdict.h"
#include "harness/loop/loop.h"
#include "harness/loop/progress.h"
#include "harness/os/waiting.h"
#include "harness/target/watched_jvm.h"
#include "reports/reason_wording.h"

namespace leakloop {
namespace {

// An iteration of a watch is the wait until its next sample is due.
class Intervals : public Workload {
 public:
  explicit Intervals(double length) : length_(length) {}

  // Each interval starts when its sample has been taken, so a JVM is never sampled without a break.
  void restart() { due_ = seconds() + length_; }

  void iterate(int /*iteration*/) override { pause_for(due_ - seconds()); }
  double seconds() const override { return monotonic_seconds() - start_; }
  void pause(double seconds) override { pause_for(seconds); }

 private:
  double length_;
  double start_ = monotonic_seconds();
  double due_ = 0;
};

class Watch : public LoopListener {
 public:
  explicit Watch(const WatchRequest& request)
      : costs_{request.collects, request.takes_histograms,
               request.plan.dump_at_heap || request.plan.dump_at_metaspace, request.dump_dir},
        process_(WatchedJvm::find(request.pid, costs_)),
        folder_(request.folder, /*resumes=*/false),
        settings_{.policy = {.iterations = request.count.value_or(INT_MAX),
                             .duration = request.duration,
                             .confirm = request.confirm},
                  .plan = request.plan},
        jvm_(process_, costs_, folder_, "jvm"),
        subject_{&jvm_, {jvm_.facts().name, 0, settings_.policy.warmup}},
        intervals_(request.plan.interval),
        result_{.name = fmt::format("watch-{}", request.pid),
                .command = request.command,
                .started_at = current_time(),
                .warmup = settings_.policy.warmup} {}

  RunResult run() {
    write(/*is_final=*/false);
    if (!loop_to_the_end()) {
      // Ctrl-C is the usual way to end a watch, which may still owe its last dump.
      const CleanupScope after_interrupt;
      subject_.evidence.shortage = Shortage::kTime;
      loop_to_the_end();
    }
    // A JVM that cannot unload is still worth its charts.
    if (subject_.evidence.obstacle.empty()) subject_.evidence.obstacle = jvm_.obstacle();
    jvm_.detach();
    folder_.release_reserve();
    write(/*is_final=*/true);
    return result_;
  }

  void sampled(const Sample& sample) override {
    intervals_.restart();
    result_.iterations = sample.iteration;
    result_.seconds = sample.seconds;
    folder_.append(sample);
    progress_.show(sample);
    refresh_.when_due([&] { write(/*is_final=*/false); });
  }

  void followed(const Turnover& turnover) override { folder_.append(turnover); }
  void examined(const verdict::Evidence& evidence) override {
    folder_.append(evidence.dumps.back());
  }
  void announce(const std::string& status) override { progress_.say(status); }

 private:
  // Returns false if it was interrupted.
  bool loop_to_the_end() {
    try {
      Loop({&subject_, 1}, intervals_, *this, settings_, result_.iterations).run();
    } catch (const Interrupted&) {
      return false;
    } catch (const std::exception& error) {
      subject_.evidence.obstacle = fmt::format("leakloop could not go on: {}.", error.what());
    }
    return true;
  }

  void write(bool is_final) {
    using enum verdict::Forced;
    const verdict::Forced least = costs_.takes_histograms ? kHistogram : kNothing;
    verdict::Judgement judgement = verdict::judge_watch(subject_.evidence, settings_.policy,
                                                        costs_.collects ? kUnloading : least);
    TargetResult target = jvm_.facts();
    result_.verdict = target.verdict = is_final ? judgement.verdict : Verdict::kRunning;
    result_.reason = is_final ? reports::reason_of(judgement) : "Still watching.";
    result_.notes = std::move(judgement.notes);
    result_.leaks = std::move(judgement.leaks);
    verdict::describe_series(subject_.evidence, target);
    result_.targets = {std::move(target)};
    write_reports(folder_.path(), result_);
  }

  WatchedJvm::Costs costs_;
  JvmProcess process_;
  RunFolder folder_;
  LoopSettings settings_;
  WatchedJvm jvm_;
  Subject subject_;
  Intervals intervals_;
  RunResult result_;
  Progress progress_{settings_.policy};
  Refresh refresh_;
};

}  // namespace

RunResult watch_jvm(const WatchRequest& request) { return Watch(request).run(); }

}  // namespace leakloop
