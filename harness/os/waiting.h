#pragma once

// Time, and Ctrl-C. Every wait in the program goes through here, so that every wait can end.

#include <exception>
#include <functional>

namespace leakloop {

class Interrupted : public std::exception {
 public:
  const char* what() const noexcept override { return "interrupted"; }
};

// From now on, SIGINT, SIGTERM and SIGHUP make waits throw Interrupted.
void catch_interrupts();

void throw_if_interrupted();

// While one exists, signals that came before it are disregarded, so that cleaning up can wait.
// A further signal interrupts again.
class CleanupScope {
 public:
  CleanupScope();
  CleanupScope(const CleanupScope&) = delete;
  CleanupScope& operator=(const CleanupScope&) = delete;
  ~CleanupScope();

 private:
  int previously_disregarded_;
};

// Seconds on a clock that never goes back.
double monotonic_seconds();

// Asks `is_done` ever less often. Returns false if the time ran out first.
bool wait_until(const std::function<bool()>& is_done, double timeout);

void pause_for(double seconds);

}  // namespace leakloop
