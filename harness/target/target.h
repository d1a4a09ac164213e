#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analyzers/verdict/evidence.h"
#include "harness/jvm/reading.h"
#include "harness/workload/workload.h"

namespace leakloop {

// A target lives, but cannot be judged. The message says what to try.
class Obstacle : public Error {
 public:
  using Error::Error;
};

// No target can be judged by this loop, however long it runs. The message says why.
class FutileLoop : public Error {
 public:
  using Error::Error;
};

// One JVM. Its functions throw Failure, Obstacle or FutileLoop.
class Target {
 public:
  virtual ~Target() = default;

  // Empty while a daemon has yet to appear. `warmup_end` is the iteration that ends the warm-up.
  virtual std::optional<Reading> sample(int iteration, int warmup_end) = 0;

  // Forces unloading again.
  virtual Census recount() = 0;

  // Takes a live dump, and lists the loaders as they are right after it.
  virtual Census dump(int iteration) = 0;

  // After running out of memory: gets a dump if there is one to be had, and says whether there is.
  virtual bool dump_post_mortem(int iteration) = 0;

  // The families and the objects of the dump that was taken last.
  virtual DumpFindings examine(const verdict::Evidence& evidence) = 0;

  // Takes a dump for the user alone, unless there is one of this iteration.
  virtual void keep_dump(int iteration) = 0;

  // After a failure: what is wrong with this JVM, if anything. `log_tail` is the failure's.
  virtual std::optional<FailureRecord> diagnose(const std::string& log_tail) = 0;

  // Adds what the samples do not hold.
  virtual void describe(verdict::Evidence& evidence) = 0;
};

}  // namespace leakloop
