#include "harness/workload/commands.h"

#include <algorithm>
#include <utility>

#include "harness/os/linux.h"
#include "harness/os/logs.h"
#include "harness/os/waiting.h"
#include "harness/workload/gradle_calls.h"
#include "support/text.h"

namespace leakloop {

Commands::Commands(const Scenario& scenario, const RunFolder& folder, std::string run_id,
                   double seconds_before)
    : scenario_(scenario),
      folder_(folder),
      run_id_(std::move(run_id)),
      start_(monotonic_seconds() - seconds_before),
      environment_(scenario.env),
      edits_(folder.path()) {
  environment_["LEAKLOOP_OUT"] = folder.path();
  environment_["LEAKLOOP_ITERATION"] = "0";
  environment_[marker()] = "1";
}

double Commands::seconds() const { return monotonic_seconds() - start_; }

void Commands::pause(double seconds) { pause_for(seconds); }

// Half of the budget is for finished commands; the rest is for the logs that are being written.
size_t Commands::most_bytes_of_one_log() const {
  return static_cast<size_t>(scenario_.log_budget) / (2 * (1 + 2 * scenario_.targets.size()));
}

void Commands::trim_logs(const fs::path& current) const {
  trim_log(current, most_bytes_of_one_log());
  for (const fs::path& log : lasting_logs_) trim_log(log, most_bytes_of_one_log());
}

void Commands::retire(const fs::path& log) {
  constexpr size_t kBlockBytes = 4096;
  std::error_code deleted;
  const size_t size = fs::file_size(log, deleted);
  old_logs_.emplace_back(log.filename(), std::max(deleted ? 0 : size, kBlockBytes));
  old_log_bytes_ += old_logs_.back().second;
  while (old_logs_.size() > 1 && std::cmp_greater(old_log_bytes_, scenario_.log_budget / 2)) {
    fs::remove(folder_.logs() / old_logs_.front().first, deleted);
    old_log_bytes_ -= old_logs_.front().second;
    old_logs_.pop_front();
  }
}

Child Commands::start(const std::string& text, const fs::path& log, const Environment& extra) {
  Command command{with_steady_gradle_environment(text), scenario_.dir, extra, log};
  command.env.insert(environment_.begin(), environment_.end());
  return Child(command);
}

void Commands::run(const std::string& text, const std::string& title, const std::string& log_name) {
  last_log_ = folder_.logs() / log_name;
  Child child = start(text, last_log_, {});
  std::optional<Exit> exit;
  constexpr double kOrphanSeconds = 3;
  double last_needed = monotonic_seconds();
  const auto is_orphaned = [&] {
    const double now = monotonic_seconds();
    if (now - last_needed > 1 && std::ranges::all_of(needed_, is_alive)) last_needed = now;
    return now - last_needed > kOrphanSeconds;
  };
  try {
    wait_until(
        [&] {
          exit = child.poll();
          trim_logs(last_log_);
          return exit || is_orphaned();
        },
        scenario_.timeout);
  } catch (const std::exception&) {
    child.end();
    throw;
  }
  std::string how = "timed out after " + format_duration(scenario_.timeout);
  if (exit || is_orphaned()) how = exit ? exit->describe() : "was ended, as it outlived its target";
  if (!exit) child.end();
  retire(last_log_);
  if (exit && exit->succeeded()) return;
  throw Failure(fmt::format("{} {} (logs/{}).", title, how, log_name), tail_of(last_log_));
}

void Commands::perform(const std::vector<Action>& actions, const std::string& phase,
                       int iteration) {
  for (size_t index = 0; index < actions.size(); ++index) {
    const Action& action = actions[index];
    if (action.command.empty()) {
      // With the run's id, so that no build cache has seen this text.
      edits_.apply(action.edit, action.append,
                   fmt::format("{}x{}x{}", iteration, index, run_id_.substr(0, 6)));
      continue;
    }
    const std::string number = actions.size() > 1 ? fmt::format("-{}", index + 1) : "";
    run(action.command, fmt::format("In iteration {}, loop.{}{}", iteration, phase, number),
        fmt::format("{:04}-{}{}.log", iteration, phase, number));
  }
}

void Commands::iterate(int iteration) {
  environment_["LEAKLOOP_ITERATION"] = std::to_string(iteration);
  perform(scenario_.before, "before", iteration);
  perform({{.command = scenario_.run}}, "run", iteration);
  perform(scenario_.after, "after", iteration);
}

}  // namespace leakloop
