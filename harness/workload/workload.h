#pragma once

#include <string>
#include <utility>

#include "support/error.h"

namespace leakloop {

// A command failed or hung, or a target died, hung or was replaced.
class Failure : public Error {
 public:
  Failure(const std::string& what, std::string log_tail, std::string command = "")
      : Error("{}", what), log_tail(std::move(log_tail)), command(std::move(command)) {}

  std::string log_tail;
  std::string command;  // That failed, if one did.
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

}  // namespace leakloop
