#include "harness/workload/condition_wait.h"

#include <fmt/format.h>

#include "harness/os/network.h"
#include "harness/os/waiting.h"
#include "support/text.h"

namespace leakloop {
namespace {

using enum Condition::Kind;

bool succeeds(Child child, double timeout) {
  try {
    wait_until([&] { return child.poll().has_value(); }, timeout);
  } catch (const Interrupted&) {
    child.end();
    throw;
  }
  if (!child.poll()) child.end();
  return child.poll().value_or(Exit{1}).succeeded();
}

}  // namespace

ConditionWait::ConditionWait(const Condition& condition, std::span<const fs::path> logs,
                             LogFollower::From from)
    : condition_(condition),
      awaited_(condition.kind == kLog ? condition.value : ""),
      fatal_(condition.fail_on) {
  if (condition.kind != kLog && condition.fail_on.empty()) return;
  for (const fs::path& log : logs) logs_.emplace_back(log, from);
}

// Of an awaited line and a fatal one, the first decides.
void ConditionWait::read_logs() {
  const auto is_awaited = [&](std::string_view line) {
    return condition_.kind == kLog && partial_match(line, awaited_);
  };
  const auto is_fatal = [&](std::string_view line) {
    return !condition_.fail_on.empty() && partial_match(line, fatal_);
  };
  for (LogFollower& log : logs_) {
    log.read_lines([&](std::string_view line) {
      if (has_awaited_line_ || !failure_.empty()) return;
      constexpr size_t kMostShown = 300;
      if (is_fatal(line))
        failure_ = fmt::format("its log says \"{}\"", printable(line.substr(0, kMostShown)));
      has_awaited_line_ = is_awaited(line);
    });
    // A prompt has no end of line.
    const std::string_view rest = log.unfinished_line();
    has_awaited_line_ = has_awaited_line_ || (is_awaited(rest) && !is_fatal(rest));
  }
}

bool ConditionWait::holds(const std::function<Child()>& start, double seconds_left) const {
  if (condition_.kind == kPort) return accepts_connections(condition_.value);
  if (condition_.kind == kHttp) return answers_without_error(condition_.value);
  return condition_.kind == kCommand ? succeeds(start(), seconds_left) : has_awaited_line_;
}

std::string ConditionWait::wait(const std::function<Child()>& start,
                                const std::function<void()>& check) {
  const double deadline = monotonic_seconds() + condition_.timeout;
  const auto is_over = [&] {
    // A target that says why it fails, and then ends, should be heard first.
    read_logs();
    if (!failure_.empty()) return true;
    check();
    return holds(start, deadline - monotonic_seconds());
  };
  if (wait_until(is_over, condition_.timeout)) return failure_;
  return fmt::format("waiting for {} timed out after {}", condition_.value,
                     format_duration(condition_.timeout));
}

}  // namespace leakloop
