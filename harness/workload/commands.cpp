#include "harness/workload/commands.h"

#include <algorithm>
#include <utility>

#include "harness/gradle/gradle.h"
#include "harness/os/input_pipe.h"
#include "harness/os/logs.h"
#include "harness/os/processes.h"
#include "harness/os/waiting.h"
#include "support/text.h"

namespace leakloop {

namespace {

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
}

// Under the POSIX locale, a JVM can open no file whose name is outside ASCII.
void allow_all_file_names(Environment& environment) {
  for (const char* name : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    const std::string value = variable_of(environment, name);
    if (value == "C" || value == "POSIX") environment[name] = "C.UTF-8";
    if (!value.empty()) return;
  }
  environment["LC_CTYPE"] = "C.UTF-8";
}

}  // namespace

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
  if (!is_ascii(scenario.text + folder.path().string() + variable_of(environment_, "HOME")))
    allow_all_file_names(environment_);
}

double Commands::seconds() const { return monotonic_seconds() - start_; }

void Commands::pause(double seconds) { pause_for(seconds); }

// Half of the budget is for finished commands; the rest is for the logs that are being written.
size_t Commands::most_bytes_of_one_log() const {
  return static_cast<size_t>(scenario_.log_budget) / (2 * (1 + 2 * scenario_.targets.size()));
}

void Commands::trim_logs(const fs::path& current) const {
  trim_log(current, most_bytes_of_one_log());
  for (const Console& console : consoles_) trim_log(console.log, most_bytes_of_one_log());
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

Child Commands::start(Command command) {
  command.text = gradle::with_steady_environment(command.text);
  command.dir = scenario_.dir;
  command.env.insert(environment_.begin(), environment_.end());
  return Child(command);
}

Commands::Console Commands::add_console(const std::string& target, const std::string& file_stem) {
  Console console{target, folder_.logs() / (file_stem + "-launch.log"), Command().input};
  for (const std::vector<Action>* actions : {&scenario_.before, &scenario_.run, &scenario_.after}) {
    if (std::ranges::count(*actions, target, &Action::receiver) > 0)
      console.input = folder_.logs() / (file_stem + "-launch.input");
  }
  environment_.emplace("LEAKLOOP_LOG", console.log);
  return consoles_.emplace_back(std::move(console));
}

std::string Commands::await(ConditionWait& wait, const std::string& log_name,
                            const std::function<void()>& check) {
  const fs::path log = folder_.logs() / log_name;
  const auto try_command = [&] {
    fs::remove(log);  // Only the last try is of interest.
    return start({.text = wait.condition().value, .log = log});
  };
  return wait.wait(try_command, [&] {
    trim_logs(log);
    check();
  });
}

void Commands::run(const std::string& text, const std::string& title, const std::string& log_name,
                   double least_timeout) {
  const double timeout = std::max(scenario_.timeout, least_timeout);
  last_log_ = folder_.logs() / log_name;
  Child child = start({.text = text, .log = last_log_});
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
        timeout);
  } catch (const std::exception&) {
    child.end();
    throw;
  }
  std::string how = "timed out after " + format_duration(timeout);
  if (exit || is_orphaned()) how = exit ? exit->describe() : "was ended, as it outlived its target";
  if (!exit) child.end();
  retire(last_log_);
  if (exit && exit->succeeded()) return;
  const std::string tail = tail_of(last_log_);
  throw Failure(fmt::format("{} {} (logs/{}).{}", title, how, log_name, hint_for(tail)), tail,
                text);
}

void Commands::send(const Action& action, const std::string& title) const {
  const Console& console = *std::ranges::find(consoles_, action.receiver, &Console::target);
  if (send_line(console.input, action.text)) return;
  throw Failure(
      fmt::format("{} could not send its line: the target \"{}\" does not read its input.", title,
                  console.target),
      tail_of(console.log));
}

void Commands::perform(const std::vector<Action>& actions, const std::string& phase,
                       int iteration) {
  for (size_t index = 0; index < actions.size(); ++index) {
    const Action& action = actions[index];
    const std::string name = actions.size() > 1 ? fmt::format("{}-{}", phase, index + 1) : phase;
    const std::string title = fmt::format("In iteration {}, loop.{}", iteration, name);
    switch (action.kind) {
      case Action::Kind::kCommand:
        run(action.text, title, fmt::format("{:04}-{}.log", iteration, name));
        break;
      case Action::Kind::kSend:
        send(action, title);
        break;
      case Action::Kind::kEdit:
        // With the run's id, so that no build cache has seen this text.
        edits_.apply(action.file, action.text,
                     fmt::format("{}x{}x{}", iteration, edits_made_++, run_id_.substr(0, 6)));
    }
  }
}

void Commands::await_effect(ConditionWait& wait, int iteration) {
  const std::string log_name = "until.log";
  const auto fail = [&](const std::string& why) {
    const bool ran_command = wait.condition().kind == Condition::Kind::kCommand;
    const std::string of_target = consoles_.empty() ? "" : tail_of(consoles_.front().log);
    throw Failure(fmt::format("Iteration {} failed: {}.", iteration, why),
                  of_target + (ran_command ? tail_of(folder_.logs() / log_name) : ""));
  };
  const std::string why = await(wait, log_name, [&] {
    if (!std::ranges::all_of(needed_, is_alive)) fail("its target ended");
  });
  if (!why.empty()) fail(why);
}

void Commands::iterate(int iteration) {
  environment_["LEAKLOOP_ITERATION"] = std::to_string(iteration);
  edits_made_ = 0;
  std::vector<fs::path> logs;
  for (const Console& console : consoles_) {
    // Cut early, since a cut in the middle of a wait would bring old lines back.
    trim_log(console.log, most_bytes_of_one_log() / 2);
    logs.push_back(console.log);
  }
  std::optional<ConditionWait> until;
  if (scenario_.until) until.emplace(*scenario_.until, logs, LogFollower::From::kEnd);
  perform(scenario_.before, "before", iteration);
  perform(scenario_.run, "run", iteration);
  if (until) await_effect(*until, iteration);
  perform(scenario_.after, "after", iteration);
}

}  // namespace leakloop
