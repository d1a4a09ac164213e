#pragma once

// The main loop. It reaches the world only through Target, Workload and LoopListener.

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "analyzers/verdict/planner.h"
#include "harness/target/target.h"

namespace leakloop {

// Hears of each piece of evidence once it has been added.
class LoopListener {
 public:
  virtual ~LoopListener() = default;
  virtual void sampled(const Sample& sample) = 0;
  virtual void followed(const Turnover& turnover) = 0;
  virtual void examined(const verdict::Evidence& evidence) = 0;  // Its last dump is new.
  virtual void announce(const std::string& status) = 0;
};

struct Subject {
  Target* target = nullptr;
  verdict::Evidence evidence;
};

struct LoopSettings {
  verdict::Policy policy;
  int max_failures = 0;
  int dump_every = 0;
  std::function<verdict::Step(const verdict::Evidence&, const verdict::Policy&)> plan =
      verdict::next_step;
};

// Does what the planner asks for each target, until none needs more evidence.
class Loop {
 public:
  // Goes on after `iteration`. Subjects that have no samples yet are sampled first.
  Loop(std::span<Subject> subjects, Workload& workload, LoopListener& listener,
       LoopSettings settings, int iteration);

  // A failure or an obstacle ends up in the evidence.
  void run();

  int iteration() const { return iteration_; }
  const std::vector<std::string>& tolerated_failures() const { return tolerated_; }
  const std::optional<Failure>& failure() const { return failure_; }

 private:
  bool take_next_step();
  verdict::Step advance(Subject& subject);
  void cut_short(Shortage shortage, const Subject& asking);
  void iterate();
  void pause(double seconds);
  void take_sample(Subject& subject, double command_seconds, bool failed);
  int64_t follow(verdict::Evidence& evidence, int pid, const Census& census, bool in_pause);
  void dump(Subject& subject);
  void examine(Subject& subject, double start, bool post_mortem);
  void record(const Failure& failure);

  std::span<Subject> subjects_;
  Workload& workload_;
  LoopListener& listener_;
  LoopSettings settings_;
  int iteration_;
  bool has_announced_wait_ = false;  // Since the last dump.
  std::vector<std::string> tolerated_;
  std::optional<Failure> failure_;
};

}  // namespace leakloop
