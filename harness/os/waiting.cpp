#include "harness/os/waiting.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <thread>
#include <utility>

namespace leakloop {
namespace {

std::atomic<int> signals_received = 0;
thread_local int signals_disregarded = 0;

}  // namespace

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = [](int) { ++signals_received; };
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  struct sigaction hangup{};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, nullptr);  // As under nohup.

  // A closed pipe or a file size limit must not end the run before it has cleaned up. Unlike an
  // ignored signal, a handler is not passed on to commands.
  action.sa_handler = [](int) {};
  sigaction(SIGPIPE, &action, nullptr);
  sigaction(SIGXFSZ, &action, nullptr);
}

void throw_if_interrupted() {
  if (signals_received > signals_disregarded) throw Interrupted();
}

CleanupScope::CleanupScope()
    : previously_disregarded_(std::exchange(signals_disregarded, signals_received.load())) {}

CleanupScope::~CleanupScope() { signals_disregarded = previously_disregarded_; }

double monotonic_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

bool wait_until(const std::function<bool()>& is_done, double timeout) {
  const double start = monotonic_seconds();
  while (true) {
    throw_if_interrupted();
    if (is_done()) return true;
    const double waited = monotonic_seconds() - start;
    if (waited >= timeout) return false;
    // A short wait ends promptly, and a long one costs next to nothing.
    std::this_thread::sleep_for(
        std::chrono::duration<double>(std::clamp(waited / 20, 0.0005, 0.05)));
  }
}

void pause_for(double seconds) {
  wait_until([] { return false; }, seconds);
}

}  // namespace leakloop
