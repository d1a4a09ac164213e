// target.daemon: among the user's daemons, the one whose log shows this run's builds.

#include "harness/gradle/gradle.h"
#include "harness/target/locator.h"
#include "harness/target/target.h"

namespace leakloop {
namespace {

class DaemonLocator : public Locator {
 public:
  explicit DaemonLocator(const LocatorContext& context)
      : context_(context),
        logs_(gradle::follow_daemons(context.spec.value, context.scenario.dir,
                                     context.commands.marker())) {}

  std::optional<JvmProcess> start(const ProcessIdentity& earlier) override {
    logs_->skip_the_past();
    return is_alive(earlier) ? find_jvm(earlier.pid) : std::nullopt;
  }

  Sighting look(int known) override {
    const std::string futility = gradle::why_workers_are_not_reused(context_.commands.marker());
    if (!futility.empty()) throw FutileLoop("{}", futility);
    Sighting sighting{known};
    if (known == 0) log_.clear();
    for (const auto& [pid, log, was_started_by_us, served, up_to_date] : logs_->read_news()) {
      const bool is_first_choice = sighting.pid == 0 && was_started_by_us && status_of(pid);
      if (is_first_choice || (served && (pid == known || sighting.daemons_serving == 0))) {
        sighting = {pid, sighting.daemons_serving, up_to_date};
        if (known == 0) log_ = log;
      }
      sighting.daemons_serving += served ? 1 : 0;
    }
    return sighting;
  }

  fs::path log() const override { return log_; }

  // Also those of other kinds: a Gradle build starts a Kotlin daemon.
  void stop() override {
    end_processes([&](const ProcessStatus& process) {
      const int pid = process.identity.pid;
      return has_variable(pid, context_.commands.marker()) && gradle::is_any_daemon(pid);
    });
  }

 private:
  LocatorContext context_;
  std::unique_ptr<gradle::DaemonLogs> logs_;
  fs::path log_;
};

}  // namespace

void add_daemon_options(const Scenario& scenario, const fs::path& run_folder,
                        Environment& environment) {
  std::vector<gradle::WantedDaemon> daemons;
  for (const TargetSpec& target : scenario.targets) {
    if (target.kind == TargetSpec::Kind::kDaemon)
      daemons.push_back({target.value, flags_of(target)});
  }
  gradle::add_daemon_options(daemons, /*isolated=*/!scenario.matrix.empty(), scenario.dir,
                             run_folder, environment);
}

std::unique_ptr<Locator> make_daemon_locator(const LocatorContext& context) {
  return std::make_unique<DaemonLocator>(context);
}

}  // namespace leakloop
