#pragma once

// The main loop. It reaches the world only through the interfaces here.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analyzers/verdict/evidence.h"
#include "analyzers/verdict/planner.h"
#include "support/error.h"

namespace leakloop {

// A command failed or hung, or a target died, hung or was replaced.
class Failure : public Error {
 public:
  Failure(const std::string& what, std::string log_tail)
      : Error("{}", what), log_tail(std::move(log_tail)) {}

  std::string log_tail;
};

// A target lives, but cannot be judged. The message says what to try.
class Obstacle : public Error {
 public:
  using Error::Error;
};

// One JVM. Its functions throw Failure or Obstacle.
class Target {
 public:
  virtual ~Target() = default;

  // Empty while a daemon has yet to appear. `baseline` is the iteration that ends the warm-up.
  virtual std::optional<Sample> sample(int iteration, int baseline) = 0;

  // Forces unloading again.
  virtual LoaderCounts recount() = 0;

  // Takes a live dump and examines the loaders of these types in it.
  virtual std::vector<Family> examine(int iteration, std::span<const std::string> types,
                                      const std::vector<Family>* earlier) = 0;

  // Takes a dump for the user alone, unless there is one of this iteration.
  virtual void keep_dump(int iteration) = 0;

  // If it has taken histograms; it may take a dump to name their holders.
  virtual std::vector<verdict::GrowingClass> growing_classes(int /*iteration*/) { return {}; }

  // After a failure: what is wrong with this JVM, if anything. `log_tail` is the failure's.
  virtual std::optional<verdict::Mishap> diagnose(const std::string& log_tail) = 0;

  // After running out of memory: examines what evidence there is.
  virtual std::optional<std::vector<Family>> post_mortem(int iteration,
                                                         std::span<const std::string> types) = 0;

  // Adds what the samples do not hold.
  virtual void describe(verdict::Evidence& evidence) = 0;
};

// The commands, and the clock.
class Workload {
 public:
  virtual ~Workload() = default;

  // Throws Failure.
  virtual void iterate(int iteration) = 0;

  // Since the run began.
  virtual double seconds() const = 0;
  virtual void pause(double seconds) = 0;
};

class LoopListener {
 public:
  virtual ~LoopListener() = default;
  virtual void sampled(const Sample& sample) = 0;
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
  const std::string& log_tail() const { return log_tail_; }

 private:
  verdict::Step::Kind advance(Subject& subject);
  void iterate();
  void take_sample(Subject& subject, double command_seconds, bool failed);
  void settle(Subject& subject, const std::map<std::string, int>& goals);
  verdict::DumpFindings dump(Subject& subject, const std::vector<verdict::Suspect>& suspects,
                             const verdict::DumpFindings* earlier);
  void dump_baseline(Subject& subject);
  void record(const Failure& failure);

  std::span<Subject> subjects_;
  Workload& workload_;
  LoopListener& listener_;
  LoopSettings settings_;
  int iteration_;
  std::vector<std::string> tolerated_;
  std::string log_tail_;
};

}  // namespace leakloop
