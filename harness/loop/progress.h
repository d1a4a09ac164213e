#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "analyzers/model/sample.h"
#include "analyzers/verdict/verdict.h"

namespace leakloop {

// Shows on standard error how a run goes: one line that is redrawn on a terminal, and a plain
// line now and then otherwise.
class Progress {
 public:
  explicit Progress(const verdict::Policy& policy) : policy_(policy) { count_from(0); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void count_from(int iteration);
  void show(const Sample& sample);
  void show(const std::string& jvm, double seconds, int classes, const TestSample& sample);
  void say(const std::string& line);

  // After a dump: names the target's first finding, if any is new. The result has it in full.
  void show_finding(const verdict::Judgement& judgement, const std::string& target, int iteration);

 private:
  std::string position(const Sample& sample) const;
  std::string time_left(const Sample& sample);
  bool is_worth_a_line(const std::string& target, double seconds, bool is_last);

  const verdict::Policy& policy_;
  int planned_ = 0;
  std::map<std::string, std::vector<int64_t>> metaspace_;
  std::map<std::string, std::string> latest_;
  std::map<int, double> recent_seconds_;
  std::map<std::string, double> seconds_of_last_line_;     // By target.
  std::map<std::string, std::set<std::string>> findings_;  // Fingerprints, by target.
  std::string live_line_;
};

// Each character stands for an equal share of the values.
std::string sparkline(const std::vector<int64_t>& values, size_t width);

}  // namespace leakloop
