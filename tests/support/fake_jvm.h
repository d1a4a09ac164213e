#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

#include "analyzers/verdict/verdict.h"
#include "harness/loop/loop.h"

namespace leakloop::test {

// A JVM, its commands and its clock, all played from functions of the iteration.
class FakeJvm : public Target, public Workload, public LoopListener {
 public:
  static constexpr const char* kType = "PluginLoader";

  std::function<int(int)> count = [](int) { return 1; };  // Of kType, unless `counts` is set.
  std::function<LoaderCounts(int)> counts;
  std::function<int(const std::string&, int)> strong;  // Unset: all that are counted.
  std::function<void(Sample&)> adjust_sample = [](Sample&) {};
  std::function<void(Family&)> adjust_family = [](Family&) {};
  std::optional<int> count_after_waiting;
  std::set<int> failing_commands;
  int dies_at = -1;
  bool dies_of_metaspace = false;
  bool leaves_dump = false;
  bool can_dump = true;
  double seconds_an_iteration = 2;
  int64_t max_metaspace = 0;
  double expires_at = 0;
  LoopSettings settings;
  std::vector<Sample> resumed;  // The run goes on after these.

  int iteration = 0;
  double clock = 0;
  int dumps = 0;
  int recounts = 0;
  verdict::Evidence evidence;

  verdict::Judgement run();

 private:
  LoaderCounts counts_now() const;

  std::optional<Sample> sample(int at, int baseline) override;
  LoaderCounts recount() override;
  std::vector<Family> examine(int at, std::span<const std::string> types,
                              const std::vector<Family>* earlier) override;
  void keep_dump(int /*at*/) override { ++dumps; }
  std::optional<verdict::Mishap> diagnose(const std::string& log_tail) override;
  std::optional<std::vector<Family>> post_mortem(int at,
                                                 std::span<const std::string> types) override;
  void describe(verdict::Evidence& known) override;

  void iterate(int next) override;
  double seconds() const override { return clock; }
  void pause(double seconds) override { clock += std::max(0.0, seconds); }
  void sampled(const Sample& /*sample*/) override {}
  void announce(const std::string& /*status*/) override {}
};

std::string note_kinds(const verdict::Judgement& judgement);

}  // namespace leakloop::test
