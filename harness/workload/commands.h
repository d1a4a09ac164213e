#pragma once

#include <deque>
#include <string>

#include "harness/os/child.h"
#include "harness/scenario/scenario.h"
#include "harness/store/run_folder.h"
#include "harness/workload/condition_wait.h"
#include "harness/workload/edits.h"
#include "harness/workload/workload.h"

namespace leakloop {

// Runs a scenario's commands, each with a time-out and a log, and keeps the logs to their budget.
class Commands : public Workload {
 public:
  // `seconds_before` is how long an earlier process ran this run.
  Commands(const Scenario& scenario, const RunFolder& folder, std::string run_id,
           double seconds_before);

  void iterate(int iteration) override;
  double seconds() const override;
  void pause(double seconds) override;

  // Throws Failure. `title` names the command in messages. It may take as long as loop.timeout
  // allows, or `least_timeout` if that is longer.
  void run(const std::string& text, const std::string& title, const std::string& log_name,
           double least_timeout = 0);

  // Leaves the command running. It gains the scenario's folder and environment.
  Child start(Command command);

  // The two ends of a launched target. Its log counts against the budget for good.
  struct Console {
    std::string target;
    fs::path log;
    fs::path input;  // A named pipe, or /dev/null if no step sends it a line.
  };
  Console add_console(const std::string& target, const std::string& file_stem);

  // Returns why the condition did not come true; empty if it did. `check` may throw to end the
  // wait.
  std::string await(ConditionWait& wait, const std::string& log_name,
                    const std::function<void()>& check);

  // Once this process is gone, a command that goes on waiting for it is not waited for.
  void depend_on(const ProcessIdentity& process) { needed_.push_back(process); }
  void depend_on_nothing() { needed_.clear(); }

  // For every later command.
  Environment& environment() { return environment_; }

  // The name of the variable that marks every process which this run causes to start.
  std::string marker() const { return "LEAKLOOP_RUN_" + run_id_; }

  Edits& edits() { return edits_; }
  size_t most_bytes_of_one_log() const;
  const fs::path& last_log() const { return last_log_; }

 private:
  void perform(const std::vector<Action>& actions, const std::string& phase, int iteration);
  void send(const Action& action, const std::string& title) const;
  void await_effect(ConditionWait& wait, int iteration);
  void trim_logs(const fs::path& current) const;
  void retire(const fs::path& log);

  const Scenario& scenario_;
  const RunFolder& folder_;
  std::string run_id_;
  double start_;
  Environment environment_;
  Edits edits_;
  int edits_made_ = 0;  // In this iteration.
  fs::path last_log_;
  std::vector<ProcessIdentity> needed_;
  std::vector<Console> consoles_;
  std::deque<std::pair<std::string, size_t>> old_logs_;  // With their sizes.
  size_t old_log_bytes_ = 0;
};

}  // namespace leakloop
