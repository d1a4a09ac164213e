#include "harness/loop/watch.h"

#include <climits>

#include "analyzers/trend/histograms.h"
#include "analyzers/verdict/verdict.h"
#include "harness/jvm/hotspot.h"
#include "harness/loop/progress.h"
#include "harness/os/waiting.h"
#include "harness/store/dump_store.h"
#include "harness/store/run_folder.h"
#include "reports/reason_wording.h"
#include "support/text.h"

namespace leakloop {
namespace {

constexpr double kAttachTimeout = 1800;

JvmProcess watchable_jvm(const WatchRequest& request) {
  JvmProcess jvm = require_jvm(request.pid);
  if (!request.collects && jvm.counters().empty()) {
    throw InputError(
        "the JVM with pid {} shares no counters, as with -XX:-UsePerfData or "
        "-XX:+PerfDisableSharedMem; add --gc",
        request.pid);
  }
  return jvm;
}

class Watch {
 public:
  explicit Watch(const WatchRequest& request)
      : request_(request),
        process_(watchable_jvm(request)),
        folder_(request.folder, /*resumes=*/false),
        policy_{.iterations = request.count.value_or(INT_MAX),
                .duration = request.duration,
                .confirm = request.confirm},
        progress_(policy_),
        evidence_("jvm", 0, policy_.warmup),
        result_{.name = fmt::format("watch-{}", request.pid),
                .command = request.command,
                .started_at = current_time(),
                .warmup = policy_.warmup} {
    target_ = {.name = evidence_.target,
               .process = process_.status.identity,
               .java_version = process_.counters().text("java.property.java.version"),
               .unload_source = "counters"};
  }

  RunResult run() {
    if (request_.collects || request_.takes_histograms || request_.dump_at_heap ||
        request_.dump_at_metaspace)
      attach();
    write(/*is_final=*/false);
    guarded([&] { sample_until_a_limit(); });
    if (!evidence_.failure && !evidence_.dumps.empty()) {
      const CleanupScope after_interrupt;
      guarded([&] { dump(); });
    }
    if (jvm_) evidence_.multiplying = jvm_->tally().multiplying();
    evidence_.is_cut_short = true;
    jvm_.reset();
    folder_.release_reserve();
    write(/*is_final=*/true);
    return result_;
  }

 private:
  void attach() {
    jvm_ = std::make_unique<HotSpot>(process_, kAttachTimeout, folder_.logs(), folder_.dumps(), "");
    target_.java_version = jvm_->version();
    target_.collector = jvm_->collector();
    evidence_.caps.metaspace = jvm_->max_metaspace();
    evidence_.obstacle = jvm_->obstacle();
  }

  template <class Work>
  void guarded(Work work) {
    try {
      work();
    } catch (const Interrupted&) {
      return;  // The usual way to end a watch.
    } catch (const AttachError& error) {
      evidence_.failure = {
          fmt::format("The JVM with pid {} is lost: {}.", request_.pid, error.what())};
    } catch (const std::exception& error) {
      evidence_.obstacle = fmt::format("leakloop could not go on: {}.", error.what());
    }
  }

  void sample_until_a_limit() {
    start_ = monotonic_seconds();
    for (int index = 0;; ++index) {
      if (!is_alive(target_.process)) throw AttachError("it has exited");
      auto [sample, census] = measure();
      sample.target = evidence_.target;
      sample.pid = request_.pid;
      sample.iteration = result_.iterations = index;
      sample.seconds = result_.seconds = seconds();
      sample.loaders_made = follow(census);
      evidence_.add(sample);
      folder_.append(sample);
      progress_.show(sample);
      const bool is_large =
          sample.metaspace_used >= request_.dump_at_metaspace.value_or(INT64_MAX) ||
          sample.heap_used >= request_.dump_at_heap.value_or(INT64_MAX);
      if (is_large && evidence_.dumps.empty()) dump();
      refresh_.when_due([&] { write(/*is_final=*/false); });

      const double next = sample.seconds + request_.interval;
      if (index >= policy_.iterations || next > request_.duration.value_or(next)) return;
      pause_for(next - seconds());
    }
  }

  double seconds() const { return monotonic_seconds() - start_; }

  // Listing the loaders needs no collection, and dumps need their lives.
  Reading measure() {
    Reading reading;
    if (request_.collects) {
      reading = jvm_->sample(evidence_.samples.empty() ? LoaderCounts()
                                                       : evidence_.last_sample().families);
    } else {
      reading.sample = counters_.next(process_.counters());
      reading.sample.descriptors = std::ssize(open_files_of(request_.pid));
      if (jvm_) reading.census = jvm_->census();
    }
    if (request_.takes_histograms) reading.sample.heap_used = histograms_.add(jvm_->histogram());
    constexpr size_t kMostLogBytes = size_t{32} << 20;
    if (jvm_) jvm_->limit_class_log(kMostLogBytes);
    return reading;
  }

  // Returns the number of loaders that were made since the census before.
  int64_t follow(const Census& census) {
    const Turnover turnover = evidence_.lives.follow(
        census, {evidence_.target, request_.pid, result_.iterations, seconds()});
    if (turnover.is_news()) folder_.append(turnover);
    return turnover.loaders_made();
  }

  void dump() {
    if (dumps_.has_taken(result_.iterations)) return;
    progress_.say(fmt::format("heap dump after sample {}", result_.iterations));
    const double start = seconds();
    dumps_.add(result_.iterations, "", [&](const fs::path& file) { jvm_->dump(file); });
    follow(jvm_->census());
    evidence_.add(DumpFindings{
        .target = evidence_.target,
        .pid = request_.pid,
        .iteration = result_.iterations,
        .seconds = start,
        .families = dumps_.examine_newest(evidence_.lives, {}, {{fs::current_path()}})});
    folder_.append(evidence_.dumps.back());
  }

  void write(bool is_final) {
    if (is_final) evidence_.growing_classes = histograms_.growing();
    using enum verdict::Forced;
    const verdict::Forced least = request_.takes_histograms ? kHistogram : kNothing;
    verdict::Judgement judgement =
        verdict::judge_watch(evidence_, policy_, request_.collects ? kUnloading : least);
    result_.verdict = target_.verdict = is_final ? judgement.verdict : Verdict::kRunning;
    result_.reason = is_final ? reports::reason_of(judgement) : "Still watching.";
    result_.notes = std::move(judgement.notes);
    result_.leaks = std::move(judgement.leaks);
    verdict::describe_series(evidence_, target_);
    result_.targets = {target_};
    write_reports(folder_.path(), result_);
  }

  const WatchRequest& request_;
  JvmProcess process_;
  RunFolder folder_;
  verdict::Policy policy_;
  Progress progress_;
  verdict::Evidence evidence_;
  RunResult result_;
  TargetResult target_;
  DumpStore dumps_{folder_.dumps(), evidence_.target, {}, target_.dumps};
  double start_ = 0;
  std::unique_ptr<HotSpot> jvm_;
  CounterSampler counters_;
  trend::Histograms histograms_;
  Refresh refresh_;
};

}  // namespace

RunResult watch_jvm(const WatchRequest& request) { return Watch(request).run(); }

}  // namespace leakloop
