#include "harness/target/gradle_workers.h"

#include <algorithm>
#include <set>

#include "harness/target/locator.h"
#include "harness/target/target.h"
#include "support/text.h"

namespace leakloop {
namespace {

// Each of a scenario's places for a worker takes another one, in the order in which they proved to
// last. A worker that ends with its build is seen once at most, and cannot leak.
class WorkerLocator : public Locator {
 public:
  explicit WorkerLocator(const LocatorContext& context) : context_(context) {}

  std::optional<JvmProcess> start(const ProcessIdentity& earlier) override {
    return is_alive(earlier) ? find_jvm(earlier.pid) : std::nullopt;
  }

  Sighting look(int known) override {
    if (known != 0) return {known, 1};
    for (const int pid : gradle_workers(context_.commands.marker())) {
      if (!seen_.insert(pid).second && std::ranges::count(lasting_, pid) == 0)
        lasting_.push_back(pid);
    }
    const size_t place = context_.spec.worker_place;
    return place < lasting_.size() ? Sighting{lasting_[place], 1} : Sighting();
  }

  // A worker ends with its daemon, but takes a moment. One of a daemon that stays must stay too,
  // since that daemon still counts on it.
  void stop() override {
    end_processes([&](const ProcessStatus& process) {
      const int pid = process.identity.pid;
      return is_gradle_worker(pid) && has_variable(pid, context_.commands.marker()) &&
             !find_jvm(process.parent);
    });
  }

 private:
  LocatorContext context_;
  std::set<int> seen_;
  std::vector<int> lasting_;
};

}  // namespace

// Test JVMs have the same main class, and another name after it.
bool is_gradle_worker(int pid) {
  const std::vector<std::string> arguments = arguments_of(pid);
  const auto main =
      std::ranges::find(arguments, "worker.org.gradle.process.internal.worker.GradleWorkerMain");
  return arguments.end() - main > 1 && contains(main[1], "Gradle Worker Daemon");
}

std::vector<int> gradle_workers(const std::string& marker) {
  std::vector<int> pids = all_pids();
  std::erase_if(pids,
                [&](int pid) { return !is_gradle_worker(pid) || !has_variable(pid, marker); });
  std::ranges::sort(pids);
  return pids;
}

// Two may be the build's own doing, as when a later build compiles something else.
void check_that_workers_are_reused(const std::string& marker) {
  constexpr size_t kLeastBuilds = 3;
  std::set<std::string> iterations;
  for (const int pid : gradle_workers(marker)) {
    for (const std::string& variable : environment_of(pid)) {
      if (variable.starts_with("LEAKLOOP_ITERATION=")) iterations.insert(variable);
    }
  }
  if (iterations.size() < kLeastBuilds) return;
  throw FutileLoop(
      "Each build starts another compiler worker, and the daemon gains loaders for each. That is "
      "no leak: a script passes LEAKLOOP_ITERATION and LEAKLOOP_PID on to Gradle, which reuses a "
      "worker only while the environment stays the same. Run `unset LEAKLOOP_ITERATION "
      "LEAKLOOP_PID` in "
      "that script before Gradle, or start Gradle directly.");
}

std::unique_ptr<Locator> make_worker_locator(const LocatorContext& context) {
  return std::make_unique<WorkerLocator>(context);
}

}  // namespace leakloop
