#pragma once

// The ways to start or find a target's JVM.

#include <functional>
#include <memory>
#include <optional>

#include "harness/jvm/discovery.h"
#include "harness/workload/commands.h"

namespace leakloop {

struct Sighting {
  int pid = 0;              // Of the JVM that now plays the target's part; zero if none is seen.
  int daemons_serving = 0;  // That logged the last iteration's build, this one among them.
  bool up_to_date = false;  // Its log counts the build's tasks, and none was executed.
};

class Locator {
 public:
  virtual ~Locator() = default;

  // Starts or finds the JVM. It may be `earlier`, from before the run was killed. A daemon shows
  // only after a build.
  virtual std::optional<JvmProcess> start(const ProcessIdentity& earlier) = 0;

  // After an iteration. `known` is the JVM so far, if any.
  virtual Sighting look(int known) { return {known}; }

  // The log that may say why the JVM ended; empty if there is none.
  virtual fs::path log() const { return {}; }

  // What the verdict cannot know of how far the target was tried.
  virtual std::vector<Note> notes() const { return {}; }

  // Called once the witness is there. Before JDK 25, a thread shows it nothing until it has
  // allocated about another megabyte.
  virtual void stir() {}

  // Ends what this has caused to start.
  virtual void stop() {}
};

struct LocatorContext {
  const Scenario& scenario;
  const TargetSpec& spec;
  const RunFolder& folder;
  Commands& commands;

  // For the target's files; no two targets share it.
  std::string file_stem() const;
};

// `command` is asked only when the JVM is to be started, which is after `setup`.
std::unique_ptr<Locator> make_launcher(const LocatorContext& context,
                                       std::function<std::string()> command);
std::unique_ptr<Locator> make_library_launcher(const LocatorContext& context);  // reload, repeat
std::unique_ptr<Locator> make_finder(const LocatorContext& context);  // pid, pid_file, match
std::unique_ptr<Locator> make_daemon_locator(const LocatorContext& context);
std::unique_ptr<Locator> make_worker_locator(const LocatorContext& context);

// Makes the scenario's builds use the daemons that it names. Each cell of a matrix gets its own.
void add_daemon_options(const Scenario& scenario, const fs::path& run_folder,
                        Environment& environment);

// The scenario's JVM flags for a target.
std::vector<std::string> flags_of(const TargetSpec& spec);

// Waits for `ready`, if the target has one. `check` may throw to end the wait.
void await_readiness(const LocatorContext& context, const fs::path& log,
                     const std::function<void()>& check);

}  // namespace leakloop
