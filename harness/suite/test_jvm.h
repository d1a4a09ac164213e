#pragma once

#include <memory>
#include <mutex>

#include "analyzers/suite/ledger.h"
#include "harness/jvm/hotspot.h"
#include "harness/scenario/scenario.h"
#include "harness/store/dump_store.h"
#include "harness/store/run_folder.h"
#include "harness/suite/channel.h"
#include "harness/target/target.h"

namespace leakloop::suite {

// What the test JVMs of one run share. Each is followed by a thread of its own.
struct Surroundings {
  const Scenario& scenario;
  const RunFolder& folder;
  double start = 0;     // Of the run, on the monotonic clock.
  std::mutex analysis;  // Only one dump is read at a time, which bounds the memory.
};

// A JVM that runs tests. It is its own workload: an iteration lasts until a test class has ended.
class TestJvm : public Target, public Workload {
 public:
  // The JVM waits before its first class.
  TestJvm(Channel channel, JvmProcess process, const std::string& name, Surroundings& surroundings);

  // Lets the JVM go on by itself.
  void detach();

  // Deletes the last dump.
  void drop_dump();

  const verdict::SuiteProgress& progress() const { return progress_; }
  const TargetResult& facts() const { return facts_; }

  void iterate(int iteration) override;
  double seconds() const override;
  void pause(double seconds) override;

  std::optional<Reading> sample(int iteration, int warmup_end) override;
  Census recount() override;
  Census dump(int iteration) override;
  bool dump_post_mortem(int /*iteration*/) override { return !facts_.dumps.empty(); }
  DumpFindings examine(const verdict::Evidence& evidence) override;
  void keep_dump(int /*iteration*/) override {}
  std::optional<FailureRecord> diagnose(const std::string& log_tail) override;
  void describe(verdict::Evidence& evidence) override;

 private:
  template <class Work>
  auto with_jvm(Work work);
  [[noreturn]] void lose();
  void attach();
  std::set<int64_t> live_threads();
  std::set<int64_t> ended_threads(int iteration, std::set<int64_t> ids);

  std::optional<Channel> channel_;
  JvmProcess process_;
  Surroundings& surroundings_;
  TargetResult facts_;
  DumpStore dumps_;
  std::unique_ptr<HotSpot> jvm_;

  verdict::SuiteProgress progress_;
  Ledger ledger_;
  std::vector<double> sample_times_;  // By iteration.
  std::vector<std::string> unsampled_;
  int running_classes_ = 0;
  Lives lives_at_dump_;
  std::string loss_;  // How the JVM was lost, once it is.
};

}  // namespace leakloop::suite
