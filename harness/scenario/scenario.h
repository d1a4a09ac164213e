#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analyzers/model/result.h"
#include "analyzers/verdict/policy.h"
#include "harness/os/environment.h"
#include "harness/reload/library.h"
#include "support/file.h"

namespace leakloop {

// Something to wait for: that a target is ready, or that an iteration has had its effect.
struct Condition {
  enum class Kind : uint8_t { kLog, kPort, kHttp, kCommand };

  Kind kind = Kind::kLog;
  std::string value;
  std::string fail_on;  // A line of the log that matches this ends the wait as a failure.
  double timeout = 120;
};

struct TargetSpec {
  enum class Kind : uint8_t { kLaunch, kPid, kPidFile, kMatch, kDaemon, kLibrary, kSuite, kWorker };

  std::string name;
  Kind kind = Kind::kLaunch;
  std::string value;
  Library library;
  std::optional<Condition> ready;
  int64_t max_metaspace = 0;
  std::vector<std::string> jvm_args;
  bool optional = false;    // A daemon that the build may not use.
  size_t worker_place = 0;  // Which of Gradle's compiler workers it is, counted from zero.

  bool is_launched() const { return kind == Kind::kLaunch || kind == Kind::kLibrary; }
  bool sets_flags() const { return max_metaspace > 0 || !jvm_args.empty(); }
  std::string launch_command() const { return kind == Kind::kLaunch ? value : ""; }
};

// One step of an iteration.
struct Action {
  enum class Kind : uint8_t { kCommand, kEdit, kSend };

  Kind kind = Kind::kCommand;
  // The command; the line to send; or what an edit adds, where "{n}" is a new word each time.
  std::string text;
  fs::path file;         // To edit.
  std::string receiver;  // The name of the target that a line is sent to.
};

// Times are in seconds, and paths are absolute.
struct Scenario {
  std::string name;
  std::string text;  // As run: with the values of --set.
  fs::path dir;
  Environment env;
  std::vector<std::pair<std::string, std::vector<std::string>>> matrix;
  std::string setup;
  std::string teardown;
  std::vector<TargetSpec> targets;

  std::vector<Action> before;
  std::vector<Action> run;
  std::optional<Condition> until;
  std::vector<Action> after;
  double timeout = 1800;
  int max_failures = 0;

  verdict::Policy policy;
  fs::path known_file;
  std::vector<fs::path> sources;  // Folders in which to look for the source of a site.
  Verdict expect = Verdict::kPass;
  enum class WitnessWhen : uint8_t { kAuto, kAlways, kNever };
  WitnessWhen witness = WitnessWhen::kAuto;
  bool records_flight = false;
  fs::path dump_dir;  // As the targets see it. If it is empty, leakloop picks one.
  int dump_every = 0;
  int dumps_kept = 2;
  int64_t dump_budget = int64_t{20} << 30;
  int64_t log_budget = int64_t{256} << 20;

  bool is_suite() const { return targets.front().kind == TargetSpec::Kind::kSuite; }
};

// `overrides` are "KEY=VALUE", as after --set. Errors name the file, the line and the key.
Scenario load_scenario(const fs::path& file, const std::vector<std::string>& overrides);

// The policy of a run folder's scenario, without its known leaks. It needs no other file, so a run
// from another machine has one too.
verdict::Policy load_policy(const fs::path& file);

// For a command line with no file: loops the command against the daemons that it uses.
Scenario scenario_for_command(const std::vector<std::string>& command,
                              const std::vector<std::string>& overrides);

// For `leakloop test`.
Scenario scenario_for_suite(const std::vector<std::string>& command,
                            const std::vector<std::string>& overrides);

// For `leakloop reload` and `leakloop repeat`, which have no file either.
Scenario scenario_for_library(const Library& library, const std::vector<std::string>& overrides);

// Every combination of the matrix's values; one empty combination if there is no matrix.
std::vector<Environment> cells_of(const Scenario& scenario);

}  // namespace leakloop
