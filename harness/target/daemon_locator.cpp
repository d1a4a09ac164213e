// target.daemon: among the user's daemons, the one whose log shows this run's builds.

#include <algorithm>
#include <map>

#include "harness/jvm/daemon_kinds.h"
#include "harness/os/logs.h"
#include "harness/target/daemon_options.h"
#include "harness/target/gradle_workers.h"
#include "harness/target/locator.h"
#include "support/text.h"

namespace leakloop {
namespace {

class DaemonLocator : public Locator {
 public:
  explicit DaemonLocator(const LocatorContext& context)
      : context_(context),
        kind_(daemon_kind(context.spec.value)),
        sign_(kind_.sign == DaemonKind::Sign::kVariableName
                  ? context.commands.marker()
                  : (root_of_build(context.scenario.dir) / "").string()) {}

  std::optional<JvmProcess> start(const ProcessIdentity& earlier) override {
    watch_new_daemons(LogFollower::From::kEnd);
    return is_alive(earlier) ? find_jvm(earlier.pid) : std::nullopt;
  }

  Sighting look(int known) override {
    check_that_workers_are_reused(context_.commands.marker());
    watch_new_daemons(LogFollower::From::kStart);
    Sighting sighting{known};
    for (auto& [pid, daemon] : daemons_) {
      const auto [served, up_to_date] = read_news(daemon.log);
      const bool is_first_choice = sighting.pid == 0 && daemon.was_started_by_us && status_of(pid);
      if (is_first_choice || (served && (pid == known || sighting.daemons_serving == 0)))
        sighting = {pid, sighting.daemons_serving, up_to_date};
      sighting.daemons_serving += served ? 1 : 0;
    }
    if (known == 0) log_ = sighting.pid == 0 ? fs::path() : daemons_.at(sighting.pid).log_path;
    return sighting;
  }

  fs::path log() const override { return log_; }

  // Also those of other kinds: a Gradle build starts a Kotlin daemon.
  void stop() override {
    end_processes([&](const ProcessStatus& process) {
      const int pid = process.identity.pid;
      return has_variable(pid, context_.commands.marker()) && is_any_daemon(pid);
    });
  }

 private:
  struct Daemon {
    fs::path log_path;
    LogFollower log;
    bool was_started_by_us;
  };

  struct News {
    bool served = false;
    bool up_to_date = false;
  };

  // An iteration may hold several builds, and is up to date only if all of them are.
  News read_news(LogFollower& log) const {
    bool served = false;
    bool has_summary = false;
    bool executed = false;
    log.read_lines([&](std::string_view line) {
      served = served || contains(line, sign_);
      if (kind_.summary_sign.empty() || !contains(line, kind_.summary_sign)) return;
      has_summary = true;
      executed = executed || contains(line, " executed");
    });
    return {served, has_summary && !executed};
  }

  bool is_log(const fs::path& file, const std::vector<fs::path>& open_files) const {
    return matches_glob(std::string(kind_.log_glob), file) &&
           std::ranges::count(open_files, fs::path(file) += kind_.log_lock_suffix) > 0;
  }

  void watch_new_daemons(LogFollower::From from) {
    for (const int pid : all_pids()) {
      if (daemons_.contains(pid) || !is_daemon(pid, kind_)) continue;
      const std::vector<fs::path> files = open_files_of(pid);
      for (const fs::path& file : files) {
        if (!is_log(file, files)) continue;
        const bool is_new = from == LogFollower::From::kStart;
        daemons_.try_emplace(pid, Daemon{file, LogFollower(file, from),
                                         is_new && has_variable(pid, context_.commands.marker())});
      }
    }
  }

  LocatorContext context_;
  const DaemonKind& kind_;
  std::string sign_;
  std::map<int, Daemon> daemons_;
  fs::path log_;
};

}  // namespace

std::unique_ptr<Locator> make_daemon_locator(const LocatorContext& context) {
  return std::make_unique<DaemonLocator>(context);
}

}  // namespace leakloop
