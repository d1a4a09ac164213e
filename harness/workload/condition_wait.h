#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "harness/os/child.h"
#include "harness/os/logs.h"
#include "harness/scenario/scenario.h"
#include "support/regex.h"

namespace leakloop {

// One wait for a condition.
class ConditionWait {
 public:
  // With From::kEnd, only the lines that the logs gain from now on count.
  ConditionWait(const Condition& condition, std::span<const fs::path> logs, LogFollower::From from);

  const Condition& condition() const { return condition_; }

  // Returns why the condition did not come true, as the end of a sentence; empty if it did.
  // `start` starts the condition's command, and `check` may throw to end the wait.
  std::string wait(const std::function<Child()>& start, const std::function<void()>& check);

 private:
  void read_logs();
  bool holds(const std::function<Child()>& start, double seconds_left) const;

  const Condition& condition_;
  std::vector<LogFollower> logs_;
  RE2 awaited_;
  RE2 fatal_;
  bool has_awaited_line_ = false;
  std::string failure_;
};

}  // namespace leakloop
