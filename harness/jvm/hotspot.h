#pragma once

#include <optional>
#include <string>

#include "analyzers/model/caps.h"
#include "harness/jvm/allocation_meter.h"
#include "harness/jvm/attach.h"
#include "harness/jvm/class_log.h"
#include "harness/jvm/class_peaks.h"
#include "harness/jvm/counter_sampler.h"
#include "harness/jvm/exchange.h"
#include "harness/jvm/idle_threads.h"
#include "harness/jvm/reading.h"
#include "harness/jvm/replies.h"
#include "harness/jvm/unlisted_loaders.h"
#include "harness/os/containers.h"
#include "harness/os/logs.h"

namespace leakloop {

// What a JVM has done, if `was_killed_for_memory`.
constexpr std::string_view kKilledForMemory =
    "died as the kernel killed a process for lack of memory; raise its container's limit, or lower "
    "-Xmx";

// Measures one HotSpot JVM. Where it can, it asks what the JVM offers, not which version it is.
class HotSpot {
 public:
  struct Places {
    fs::path logs;
    fs::path dumps;
    fs::path dump_dir;  // The scenario's; or empty.
    fs::path output;    // The log of the JVM's standard output, if leakloop has it.
  };

  HotSpot(JvmProcess process, double timeout, Places places);
  HotSpot(const HotSpot&) = delete;
  HotSpot& operator=(const HotSpot&) = delete;
  ~HotSpot();  // Leaves the JVM's logging as it was.

  const Attach& attach() const { return attach_; }
  const ProcessIdentity& identity() const { return attach_.process().status.identity; }
  const std::string& version() const { return version_; }
  const std::string& collector() const { return collector_; }
  int64_t max_metaspace() const { return max_metaspace_; }
  int64_t max_heap() const { return max_heap_; }
  bool has_class_log() const { return class_log_.has_value(); }
  // For small files. It is missing if the JVM can write nowhere.
  const std::optional<Exchange>& exchange() const { return logs_; }

  // What the JVM and its container may use now.
  Caps caps() const;

  // Once the JVM has died: whether the kernel killed it for lack of memory.
  bool was_killed_for_memory() const;
  ClassTally& tally() { return tally_; }

  // What was loaded and made up to now is no sign of growth.
  void end_warmup();

  // Why the JVM cannot be made to unload classes; empty if it can.
  const std::string& obstacle() const { return obstacle_; }

  // Forces unloading, and measures. It collects in rounds, until no type has more loaders than
  // `expected` or a round frees nothing.
  Reading sample(const LoaderCounts& expected);

  // Measures with a single collection, for a JVM that must not be held up. `histogram` is a fresh
  // one, whose making was that collection.
  Reading glance(std::span<const HistogramRow> histogram);

  // Lists the loaders, after forcing unloading or as they are.
  Census recount();
  Census census();

  std::string histogram() const { return attach_.command("GC.class_histogram"); }

  // Exact, unlike what a sample has of the heap; but it takes another collection.
  int64_t live_bytes();

  // A live dump. Checks first that there is room for it. If it fails or is interrupted, no file
  // stays, though the JVM may go on writing.
  void dump(const fs::path& destination);

  // Where the system does not tell how long idle threads will wait, lets a sample read that from a
  // dump. The dump passes through `file`, and is not kept.
  void allow_dumps_for_threads(const fs::path& file) { scratch_dump_ = file; }

  void dump_on_out_of_memory();
  bool has_out_of_memory_dump() const;
  void fetch_out_of_memory_dump(const fs::path& destination);

  // Starts the class log afresh once it is over this size.
  void limit_class_log(size_t most_bytes);

 private:
  void learn_flags();
  void open_class_log();
  void close_class_log();
  void collect(bool thoroughly);
  LoaderTable unload(const LoaderCounts& expected);
  LoaderTable list_loaders() const;
  void count_unlisted(std::span<const HistogramRow> histogram, const LoaderTable& table);
  std::string histogram_with_garbage() const { return attach_.command("GC.class_histogram -all"); }
  bool walks_only_live_objects() const { return collector_ == "ZGC" || collector_ == "Shenandoah"; }
  int64_t heap_used() const;
  int64_t weigh_heap() const;
  Census census_of(LoaderTable& table);
  KeepAlives dump_keep_alives();
  int64_t lasting_threads(int64_t live);
  void count_classes_and_threads(Sample& sample, int64_t classes_before_unloading);
  void measure_metaspace(Sample& sample, const std::string& heap_info) const;
  int64_t bytes_of_dump(int64_t heap_bytes) const;

  Attach attach_;
  Places places_;
  std::optional<Exchange> logs_;
  std::optional<Exchange> place_for_error_;
  std::optional<Exchange> out_of_memory_;
  std::string version_;
  std::string collector_;
  std::string obstacle_;
  int64_t max_metaspace_ = 0;
  int64_t max_heap_ = 0;
  bool needs_histogram_ = false;
  bool has_metaspace_command_ = false;
  bool owns_class_log_ = false;
  std::optional<LogFollower> class_log_;
  ClassTally tally_;
  UnlistedLoaders unlisted_;
  ClassPeaks peaks_;
  AllocationMeter allocation_{[this] { return weigh_heap(); }};
  int collections_ = 0;
  int64_t kills_ = out_of_memory_kills();  // As of the latest sample.
  fs::path scratch_dump_;
  IdleThreads idle_threads_;
  int64_t live_threads_ = 0;
  int64_t expiring_threads_ = 0;
  CounterSampler counters_;
  std::optional<int64_t> classes_;  // At the last sample.
};

}  // namespace leakloop
