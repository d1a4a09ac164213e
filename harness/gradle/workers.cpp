// The JVMs in which Gradle runs javac and annotation processors, when it forks them or uses a
// toolchain.

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "harness/gradle/daemon_kinds.h"
#include "harness/gradle/gradle.h"
#include "support/text.h"

namespace leakloop::gradle {

// A build has as many as it runs at once.
std::vector<std::string> worker_names(std::string_view kind) {
  if (!daemon_kind(kind).has_workers) return {};
  return {"gradle-worker", "gradle-worker-2", "gradle-worker-3", "gradle-worker-4"};
}

// Test JVMs have the same main class, and another name after it.
bool is_worker(int pid) {
  const std::vector<std::string> arguments = arguments_of(pid);
  const auto main =
      std::ranges::find(arguments, "worker.org.gradle.process.internal.worker.GradleWorkerMain");
  return arguments.end() - main > 1 && contains(main[1], "Gradle Worker Daemon");
}

std::vector<int> workers_of(const std::string& marker) {
  std::vector<int> pids = all_pids();
  std::erase_if(pids, [&](int pid) { return !is_worker(pid) || !has_variable(pid, marker); });
  std::ranges::sort(pids);
  return pids;
}

// Two may be the build's own doing, as when a later build compiles something else.
std::string why_workers_are_not_reused(const std::string& marker) {
  constexpr size_t kLeastBuilds = 3;
  std::set<std::string> iterations;
  for (const int pid : workers_of(marker)) {
    for (const std::string& variable : environment_of(pid)) {
      if (variable.starts_with("LEAKLOOP_ITERATION=")) iterations.insert(variable);
    }
  }
  if (iterations.size() < kLeastBuilds) return "";
  return "Each build starts another compiler worker, and the daemon gains loaders for each. That "
         "is "
         "no leak: a script passes LEAKLOOP_ITERATION and LEAKLOOP_PID on to Gradle, which reuses "
         "a "
         "worker only while the environment stays the same. Run `unset LEAKLOOP_ITERATION "
         "LEAKLOOP_PID` in that script before Gradle, or start Gradle directly.";
}

std::string describe_late_workers(size_t count) {
  return fmt::format("{} of Gradle came after the warm-up, or after the first four.",
                     count_of(static_cast<int64_t>(count), "compiler worker"));
}

}  // namespace leakloop::gradle
