#pragma once

// All that the rest of the harness may know of Gradle: of its daemon, of the Kotlin daemon, and of
// the workers in which it runs javac and annotation processors. A `kind` is one of daemon_names().
// A `marker` is the name of the variable that all processes of one run inherit.

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/os/environment.h"
#include "support/file.h"

namespace leakloop::gradle {

std::vector<std::string_view> daemon_names();

// Whether the process is a daemon of any kind.
bool is_any_daemon(int pid);

// The share of a metaspace cap at which this JVM quits after its build; zero unless it is a daemon
// that does.
double expiry_share(int pid, std::string_view collector);

// Whether a daemon shows this JVM option on its command line.
bool is_given_at_start(std::string_view option);

// Why nothing can leak in the daemon that served the build with this log; empty if something can.
std::string why_daemon_cannot_leak(std::string_view kind, int pid, const fs::path& build_log);

// What to check if no daemon served the builds.
std::string_view advice_without_daemon();

struct WantedDaemon {
  std::string kind;
  std::vector<std::string> flags;  // For its JVM, on top of the project's own.
};

// Makes the builds in `dir` use a daemon, even where a property turns it off. They start daemons of
// their own where they must: if they are to be `isolated`, and when flags are given, since a daemon
// that runs already would lack them.
void add_daemon_options(std::span<const WantedDaemon> daemons, bool isolated, const fs::path& dir,
                        const fs::path& run_folder, Environment& environment);

// What one daemon's log has gained.
struct DaemonNews {
  int pid = 0;
  fs::path log;
  bool was_started_by_us = false;
  bool served = false;      // It ran a build of this run.
  bool up_to_date = false;  // The log counts the build's tasks, and none was executed.
};

// Follows the logs of the user's daemons of one kind.
class DaemonLogs {
 public:
  virtual ~DaemonLogs() = default;

  // Passes over what the daemons that run now have logged so far.
  virtual void skip_the_past() = 0;

  // Since the last call, in the order of the pids.
  virtual std::vector<DaemonNews> read_news() = 0;
};

std::unique_ptr<DaemonLogs> follow_daemons(std::string_view kind, const fs::path& dir,
                                           const std::string& marker);

// Workers live from build to build, so they can leak like the daemon itself. These are the names
// under which those of a daemon are judged; there are none if it keeps no workers.
std::vector<std::string> worker_names(std::string_view kind);

bool is_worker(int pid);

// The workers that this run's builds started, by their pids.
std::vector<int> workers_of(const std::string& marker);

// Empty unless each build starts another worker because of leakloop's own variables.
std::string why_workers_are_not_reused(const std::string& marker);

// Says that this many workers came too late to be judged.
std::string describe_late_workers(size_t count);

// Whether the word of a shell command names Gradle or its wrapper.
bool is_gradle(std::string_view word);

// An init script that gives this option to each test JVM, beside the project's own, and has the
// tests run even if they are up to date.
std::string init_script_for_tests(const std::string& jvm_option);

// Rewrites a shell command so that each Gradle that it starts directly does so without
// LEAKLOOP_ITERATION and LEAKLOOP_PID. The shell still expands both, and every other program still
// gets them. A function or an alias with the name of Gradle is still called.
//
// Gradle reuses a compiler worker only while the build's environment stays the same. With those
// variables it would start another JVM in each build, and gain loaders for each.
std::string with_steady_environment(std::string_view command);

}  // namespace leakloop::gradle
