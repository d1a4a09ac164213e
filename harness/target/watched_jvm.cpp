#include "harness/target/watched_jvm.h"

#include <utility>

#include "harness/gradle/gradle.h"

namespace leakloop {

JvmProcess WatchedJvm::find(int pid, const Costs& costs) {
  JvmProcess jvm = require_jvm(pid);
  if (!costs.collects && jvm.counters().empty()) {
    throw InputError(
        "the JVM with pid {} shares no counters, as with -XX:-UsePerfData or "
        "-XX:+PerfDisableSharedMem; add --gc",
        pid);
  }
  return jvm;
}

WatchedJvm::WatchedJvm(JvmProcess process, const Costs& costs, const RunFolder& folder,
                       const std::string& name)
    : process_(std::move(process)),
      costs_(costs),
      facts_{.name = name,
             .process = process_.status.identity,
             .java_version = process_.counters().text("java.property.java.version"),
             .unload_source = "counters"},
      dumps_(folder.dumps(), name, {}, facts_.dumps) {
  if (!costs.collects && !costs.takes_histograms && !costs.dumps) return;
  constexpr double kAttachTimeout = 1800;
  jvm_ = std::make_unique<HotSpot>(process_, kAttachTimeout,
                                   HotSpot::Places{folder.logs(), folder.dumps(), costs.dump_dir});
  facts_.java_version = jvm_->version();
  facts_.collector = jvm_->collector();
  facts_.caps = jvm_->caps();
  facts_.caps.expires_at = gradle::expiry_share(process_.pid(), jvm_->collector());
}

template <class Work>
auto WatchedJvm::with_jvm(Work work) {
  try {
    if (!is_alive(facts_.process)) {
      throw AttachError("it {}", out_of_memory_kills() > kills_ ? kKilledForMemory : "has exited");
    }
    kills_ = out_of_memory_kills();
    return work();
  } catch (const AttachError& error) {
    throw Failure(fmt::format("The JVM with pid {} is lost: {}.", process_.pid(), error.what()),
                  "");
  } catch (const DumpError& error) {
    throw Obstacle("A heap dump is needed, but {}.", error.what());
  }
}

// Listing the loaders needs no collection, and dumps need their lives.
std::optional<Reading> WatchedJvm::sample(int /*iteration*/, int /*warmup_end*/) {
  return with_jvm([&] {
    Reading reading;
    if (costs_.collects) {
      reading = jvm_->sample(last_counts_);
      last_counts_ = reading.sample.families;
    } else {
      reading.sample = counters_.next(process_.counters());
      reading.sample.descriptors = std::ssize(open_files_of(process_.pid()));
      if (jvm_) reading.census = jvm_->census();
    }
    reading.sample.pid = process_.pid();
    if (costs_.takes_histograms) reading.sample.heap_used = histograms_.add(jvm_->histogram());
    constexpr size_t kMostLogBytes = size_t{32} << 20;
    if (jvm_) jvm_->limit_class_log(kMostLogBytes);
    return reading;
  });
}

Census WatchedJvm::census() {
  return with_jvm([&] { return jvm_->census(); });
}

Census WatchedJvm::dump(int iteration) {
  dumps_.add(iteration, "", [&](const fs::path& file) { with_jvm([&] { jvm_->dump(file); }); });
  return census();
}

DumpFindings WatchedJvm::examine(const verdict::Evidence& evidence) {
  return dumps_.examine_newest(evidence, {}, {{fs::current_path()}});
}

void WatchedJvm::describe(verdict::Evidence& evidence) {
  if (!jvm_) return;
  evidence.caps = facts_.caps;
  evidence.growing_classes = histograms_.growing();
  evidence.multiplying = jvm_->tally().multiplying();
}

}  // namespace leakloop
