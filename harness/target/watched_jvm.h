#pragma once

#include <memory>

#include "analyzers/trend/histograms.h"
#include "harness/jvm/hotspot.h"
#include "harness/store/dump_store.h"
#include "harness/store/run_folder.h"
#include "harness/target/target.h"

namespace leakloop {

// A JVM that something else drives. It is attached to only if it is to do more than share its
// counters, which cost it nothing.
class WatchedJvm : public Target {
 public:
  struct Costs {
    bool collects = false;
    bool takes_histograms = false;
    bool dumps = false;
    fs::path dump_dir;
  };

  // Throws InputError if the process is no JVM that can be watched at these costs.
  static JvmProcess find(int pid, const Costs& costs);

  WatchedJvm(JvmProcess process, const Costs& costs, const RunFolder& folder,
             const std::string& name);

  // Leaves the JVM as it was.
  void detach() { jvm_.reset(); }

  // Why it cannot be made to unload classes; empty if it can, or is not asked to.
  std::string obstacle() const { return jvm_ ? jvm_->obstacle() : ""; }

  const TargetResult& facts() const { return facts_; }

  std::optional<Reading> sample(int iteration, int warmup_end) override;
  Census recount() override { return census(); }
  Census dump(int iteration) override;
  bool dump_post_mortem(int /*iteration*/) override { return false; }
  DumpFindings examine(const verdict::Evidence& evidence) override;
  void keep_dump(int iteration) override { dump(iteration); }

  std::optional<FailureRecord> diagnose(const std::string& /*log_tail*/) override {
    return std::nullopt;
  }
  void describe(verdict::Evidence& evidence) override;

 private:
  template <class Work>
  auto with_jvm(Work work);
  Census census();

  JvmProcess process_;
  Costs costs_;
  TargetResult facts_;
  DumpStore dumps_;
  std::unique_ptr<HotSpot> jvm_;
  CounterSampler counters_;
  LoaderCounts last_counts_;
  int64_t kills_ = out_of_memory_kills();  // As of the last time that it was seen alive.
  trend::Histograms histograms_;
};

}  // namespace leakloop
