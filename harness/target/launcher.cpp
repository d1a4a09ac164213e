// target.launch: a command that is the JVM, or that starts it.

#include <algorithm>
#include <array>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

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
  explicit Launcher(const LocatorContext& context)
      : context_(context),
        marker_(fmt::format("{}_TARGET_{}", context.commands.marker(),
                            &context.spec - context.scenario.targets.data())),
        log_(context.folder.logs() / (context.file_stem() + "-launch.log")) {
    context.commands.keep_in_budget(log_);
  }

  std::optional<JvmProcess> start(const ProcessIdentity& earlier) override {
    if (is_alive(earlier)) {
      jvm_ = earlier;
      return require_jvm(earlier.pid);
    }
    stop();  // Whatever a killed run left of it.
    if (fs::exists(log_)) fs::rename(log_, log_.string() + ".earlier");
    const std::optional<Readiness>& ready = context_.spec.ready;
    child_ = context_.commands.start(context_.spec.value, log_, environment());
    await_readiness(context_, log_, [&] { check_still_starting(); });

    std::vector<JvmProcess> jvms;
    const auto has_jvm = [&] {
      check_still_starting();
      jvms = innermost_jvms();
      return !jvms.empty();
    };
    if (!wait_until(has_jvm, ready ? std::min(ready->timeout, 10.0) : Readiness().timeout)) {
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

  fs::path log() const override { return log_; }

  void stop() override {
    end_processes([&](const ProcessStatus& process) { return is_ours(process); });
    if (child_) child_->poll();
  }

 private:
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
    trim_log(log_, context_.commands.most_bytes_of_one_log());
    const std::optional<Exit> exit = child_ ? child_->poll() : std::nullopt;
    if (!exit || (exit->succeeded() && !our_processes().empty())) return;
    throw Failure(fmt::format("target.launch of \"{}\" {} before its JVM was ready (logs/{}).",
                              context_.spec.name, exit->describe(), log_.filename().string()),
                  tail_of(log_));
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
    return jvms;
  }

  LocatorContext context_;
  std::string marker_;
  fs::path log_;
  std::optional<Child> child_;
  ProcessIdentity jvm_;
};

}  // namespace

std::unique_ptr<Locator> make_launcher(const LocatorContext& context) {
  return std::make_unique<Launcher>(context);
}

}  // namespace leakloop
