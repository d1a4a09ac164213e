#include "harness/loop/watch.h"

#include <climits>

#include "analyzers/leaks/examine.h"
#include "analyzers/model/loader_types.h"
#include "analyzers/trend/histograms.h"
#include "analyzers/verdict/verdict.h"
#include "harness/jvm/hotspot.h"
#include "harness/loop/progress.h"
#include "harness/os/waiting.h"
#include "harness/store/run_folder.h"
#include "support/text.h"

namespace leakloop {
namespace {

constexpr double kAttachTimeout = 1800;

JvmProcess watchable_jvm(const WatchRequest& request) {
  JvmProcess jvm = require_jvm(request.pid);
  if (!request.collects && jvm.counters().empty()) {
    throw InputError("the JVM with pid {} shares no counters (-XX:-UsePerfData); add --gc",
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
        policy_{.iterations = request.count.value_or(INT_MAX), .duration = request.duration},
        progress_(policy_),
        evidence_{.target = "jvm"},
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
    if (!evidence_.mishap && !evidence_.inquiries.empty()) {
      const CleanupScope after_interrupt;
      guarded([&] { dump(); });
    }
    if (jvm_) evidence_.multiplying = jvm_->tally().multiplying();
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
    evidence_.max_metaspace = jvm_->max_metaspace();
    evidence_.obstacle = jvm_->obstacle();
  }

  template <class Work>
  void guarded(Work work) {
    try {
      work();
    } catch (const Interrupted&) {
      return;  // The usual way to end a watch.
    } catch (const AttachError& error) {
      evidence_.mishap = {
          fmt::format("The JVM with pid {} is lost: {}.", request_.pid, error.what())};
    } catch (const std::exception& error) {
      evidence_.obstacle = fmt::format("leakloop could not go on: {}.", error.what());
    }
  }

  void sample_until_a_limit() {
    const double start = monotonic_seconds();
    for (int index = 0;; ++index) {
      if (!is_alive(target_.process)) throw AttachError("it has exited");
      Sample sample = measure();
      sample.target = evidence_.target;
      sample.pid = request_.pid;
      sample.iteration = result_.iterations = index;
      sample.seconds = result_.seconds = monotonic_seconds() - start;
      evidence_.samples.push_back(sample);
      folder_.append(sample);
      progress_.show(sample);
      const bool is_large =
          sample.metaspace_used >= request_.dump_at_metaspace.value_or(INT64_MAX) ||
          sample.heap_used >= request_.dump_at_heap.value_or(INT64_MAX);
      if (is_large && evidence_.inquiries.empty()) {
        evidence_.inquiries.push_back({.iteration = index});
        dump();
      }
      refresh_.when_due([&] { write(/*is_final=*/false); });

      const double next = sample.seconds + request_.interval;
      if (index >= policy_.iterations || next > request_.duration.value_or(next)) return;
      pause_for(start + next - monotonic_seconds());
    }
  }

  Sample measure() {
    Sample sample = request_.collects ? jvm_->sample(evidence_.samples.empty()
                                                         ? LoaderCounts()
                                                         : evidence_.samples.back().families)
                                      : counters_.next(process_.counters());
    if (request_.takes_histograms) {
      histograms_.add(jvm_->histogram());
    }
    constexpr size_t kMostLogBytes = size_t{32} << 20;
    if (jvm_) jvm_->limit_class_log(kMostLogBytes);
    return sample;
  }

  void dump() {
    verdict::Inquiry& inquiry = evidence_.inquiries.back();
    if (!inquiry.dumps.empty() && inquiry.dumps.back().iteration == result_.iterations) return;
    const std::string file = fmt::format("dumps/jvm-{:04}.hprof", result_.iterations);
    progress_.say("heap dump: " + file);
    jvm_->dump(folder_.path() / file);
    target_.dumps.push_back({result_.iterations, file});
    for (const auto& [type, count] : jvm_->unload({})) {
      const bool is_listed =
          std::ranges::count(inquiry.suspects, type, &verdict::Suspect::type) > 0;
      const int baseline = inquiry.dumps.empty() ? count.loaders : 0;
      if (can_leak(type) && !is_listed) inquiry.suspects.push_back({type, baseline});
    }
    const std::unique_ptr<heap::Dump> opened = heap::Dump::open(folder_.path() / file);
    const heap::Graph graph(*opened);
    const std::vector<Family>* earlier =
        inquiry.dumps.empty() ? nullptr : &inquiry.dumps.back().families;
    inquiry.dumps.push_back({result_.iterations, result_.seconds,
                             leaks::examine(graph, types_of(inquiry.suspects), earlier)});
  }

  void write(bool is_final) {
    if (is_final) evidence_.growing_classes = histograms_.growing();
    verdict::Judgement judgement = verdict::judge_watch(evidence_, policy_, request_.collects);
    result_.verdict = target_.verdict = is_final ? judgement.verdict : Verdict::kRunning;
    result_.reason = is_final ? judgement.reason : "Still watching.";
    result_.notes = std::move(judgement.notes);
    result_.leaks = std::move(judgement.leaks);
    verdict::describe_series(evidence_, policy_, target_);
    result_.targets = {target_};
    result_.targets.front().samples = evidence_.samples;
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
  std::unique_ptr<HotSpot> jvm_;
  CounterSampler counters_;
  trend::Histograms histograms_;
  Refresh refresh_;
};

}  // namespace

RunResult watch_jvm(const WatchRequest& request) { return Watch(request).run(); }

}  // namespace leakloop
