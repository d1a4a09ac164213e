// target.launch: a command that is the JVM, or that starts it.

#include <algorithm>
#include <array>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "harness/gradle/gradle.h"
#include "harness/os/input_pipe.h"
#include "harness/os/logs.h"
#include "harness/os/waiting.h"
#include "harness/target/locator.h"
#include "support/text.h"

namespace leakloop {
namespace {

// A script may run these before it starts the real JVM.
bool is_build_tool(const JvmProcess& jvm) {
  const std::string& name = jvm.status.name;
  return name == "javac" || name == "jar" || name == "keytool" ||
         std::ranges::count(arguments_of(jvm.pid()), "-version") > 0;
}

// A build that runs an application may leave these beside it.
bool serves_builds(const JvmProcess& jvm) {
  return gradle::is_worker(jvm.pid()) || gradle::is_any_daemon(jvm.pid());
}

// JDK 8 logs unloads only if told at its start, and its home has no modules.
bool finds_jdk_8(const Environment& environment) {
  std::vector<std::string> folders;
  boost::algorithm::split(folders, variable_of(environment, "PATH"), boost::is_any_of(":"));
  if (const std::string home = variable_of(environment, "JAVA_HOME"); !home.empty()) {
    folders = {home + "/bin"};
  }
  for (const fs::path folder : folders) {
    std::error_code missing;
    const fs::path home = fs::canonical(folder / "java", missing).parent_path().parent_path();
    if (!missing) return fs::exists(home / "lib/rt.jar") || fs::exists(home / "jre/lib/rt.jar");
  }
  return false;
}

class Launcher : public Locator {
 public:
  Launcher(const LocatorContext& context, std::function<std::string()> command)
      : context_(context),
        command_(std::move(command)),
        marker_(fmt::format("{}_TARGET_{}", context.commands.marker(),
                            &context.spec - context.scenario.targets.data())),
        console_(context.commands.add_console(context.spec.name, context.file_stem())) {}

  std::optional<JvmProcess> start(const ProcessIdentity& earlier) override {
    if (is_alive(earlier)) {
      jvm_ = earlier;
      return require_jvm(earlier.pid);
    }
    stop();  // Whatever a killed run left of it.
    if (fs::exists(console_.log)) fs::rename(console_.log, console_.log.string() + ".earlier");
    const std::optional<Condition>& ready = context_.spec.ready;
    const Command command{
        .text = command_(), .env = environment(), .log = console_.log, .input = console_.input};
    if (takes_input()) make_input_pipe(console_.input);
    child_ = context_.commands.start(command);
    await_readiness(context_, console_.log, [&] { check_still_starting(); });

    std::vector<JvmProcess> jvms;
    const auto has_jvm = [&] {
      check_still_starting();
      jvms = innermost_jvms();
      return !jvms.empty();
    };
    if (!wait_until(has_jvm, ready ? std::min(ready->timeout, 10.0) : Condition().timeout)) {
      throw InputError("target.launch of \"{}\" started no JVM", context_.spec.name);
    }
    if (jvms.size() > 1) {
      throw InputError(
          "target.launch of \"{}\" started {} JVMs ({}; {}); start them in `setup` "
          "and pick one with `match`",
          context_.spec.name, jvms.size(), jvms[0].command(), jvms[1].command());
    }
    jvm_ = jvms.front().status.identity;
    return jvms.front();
  }

  fs::path log() const override { return console_.log; }

  void stop() override {
    end_processes([&](const ProcessStatus& process) { return is_ours(process); });
    if (child_) child_->poll();
    if (takes_input()) fs::remove(console_.input);  // It would stall a copy of the run folder.
  }

 private:
  bool takes_input() const { return console_.input != Command().input; }

  // _JAVA_OPTIONS, because it beats the flags on the JVM's own command line.
  Environment environment() const {
    const Environment& base = context_.commands.environment();
    std::vector<std::string> flags = flags_of(context_.spec);
    if (finds_jdk_8(base)) {
      // The script may still pick a later JDK, which must not choke on the flag.
      flags.emplace_back("-XX:+IgnoreUnrecognizedVMOptions");
      flags.emplace_back("-XX:+TraceClassUnloading");
    }
    Environment extra{{marker_, "1"}};
    if (flags.empty()) return extra;
    std::string& options = extra["_JAVA_OPTIONS"] = variable_of(base, "_JAVA_OPTIONS");
    for (const std::string& flag : flags) {
      options += " " + (contains(flag, " ") ? shell_quoted(flag) : flag);
    }
    return extra;
  }

  // A daemonizing script leaves the session, and `env -i` drops the marker; few do both.
  bool is_ours(const ProcessStatus& process) {
    const bool is_in_session = child_ && process.session == child_->pid() &&
                               (!child_->poll() || !status_of(child_->pid()));
    return is_in_session || process.identity == jvm_ || has_variable(process.identity.pid, marker_);
  }

  std::vector<ProcessStatus> our_processes() {
    std::vector<ProcessStatus> processes;
    for (const int pid : all_pids()) {
      const std::optional<ProcessStatus> status = status_of(pid);
      if (status && is_ours(*status)) processes.push_back(*status);
    }
    return processes;
  }

  void check_still_starting() {
    trim_log(console_.log, context_.commands.most_bytes_of_one_log());
    const std::optional<Exit> exit = child_ ? child_->poll() : std::nullopt;
    // A process shows no environment while it is replaced by another program, so one look can miss
    // it.
    constexpr double kSecondsOfLooking = 1;
    if (!exit || (exit->succeeded() &&
                  wait_until([&] { return !our_processes().empty(); }, kSecondsOfLooking)))
      return;
    throw Failure(fmt::format("target.launch of \"{}\" {} before its JVM was ready (logs/{}).{}",
                              context_.spec.name, exit->describe(),
                              console_.log.filename().string(), hint_for(tail_of(console_.log))),
                  tail_of(console_.log), context_.spec.launch_command());
  }

  // Of a JVM that only launches another, such as Maven, the other is meant.
  std::vector<JvmProcess> innermost_jvms() {
    std::vector<JvmProcess> jvms;
    std::vector<int> parents;
    for (const ProcessStatus& process : our_processes()) {
      const std::optional<JvmProcess> jvm = find_jvm(process.identity.pid);
      if (!jvm || is_build_tool(*jvm)) continue;
      jvms.push_back(*jvm);
      parents.push_back(process.parent);
    }
    std::erase_if(
        jvms, [&](const JvmProcess& jvm) { return std::ranges::count(parents, jvm.pid()) > 0; });
    if (!std::ranges::all_of(jvms, serves_builds)) std::erase_if(jvms, serves_builds);
    return jvms;
  }

  LocatorContext context_;
  std::function<std::string()> command_;
  std::string marker_;
  Commands::Console console_;
  std::optional<Child> child_;
  ProcessIdentity jvm_;
};

}  // namespace

std::unique_ptr<Locator> make_launcher(const LocatorContext& context,
                                       std::function<std::string()> command) {
  return std::make_unique<Launcher>(context, std::move(command));
}

}  // namespace leakloop
