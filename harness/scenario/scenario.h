#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analyzers/model/result.h"
#include "analyzers/verdict/policy.h"
#include "support/file.h"

namespace leakloop {

using Environment = std::map<std::string, std::string>;

struct Readiness {
  enum class Kind : uint8_t { kLog, kPort, kHttp, kCommand };

  Kind kind = Kind::kLog;
  std::string value;
  double timeout = 120;
};

struct TargetSpec {
  enum class Kind : uint8_t { kLaunch, kPid, kPidFile, kMatch, kDaemon, kWorker };

  std::string name;
  Kind kind = Kind::kLaunch;
  std::string value;
  std::optional<Readiness> ready;
  int64_t max_metaspace = 0;
  std::vector<std::string> jvm_args;
  bool optional = false;    // A daemon that the build may not use.
  size_t worker_place = 0;  // Which of Gradle's compiler workers it is, counted from zero.

  bool sets_flags() const { return max_metaspace > 0 || !jvm_args.empty(); }
};

// A command, or else an edit of a file.
struct Action {
  std::string command;
  fs::path edit;
  std::string append;  // What the edit adds; "{n}" stands for a word that is new each time.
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
  std::string run;
  std::vector<Action> after;
  double timeout = 1800;
  int max_failures = 0;

  verdict::Policy policy;
  fs::path known_file;
  std::vector<fs::path> sources;  // Folders in which to look for the source of a site.
  Verdict expect = Verdict::kPass;
  bool records_flight = false;
  int dump_every = 0;
  int dumps_kept = 2;
  int64_t dump_budget = int64_t{20} << 30;
  int64_t log_budget = int64_t{256} << 20;
};

// `overrides` are "KEY=VALUE", as after --set. Errors name the file, the line and the key.
Scenario load_scenario(const fs::path& file, const std::vector<std::string>& overrides);

// For a command line with no file: loops the command against the daemons that it uses.
Scenario scenario_for_command(const std::vector<std::string>& command,
                              const std::vector<std::string>& overrides);

// Every combination of the matrix's values; one empty combination if there is no matrix.
std::vector<Environment> cells_of(const Scenario& scenario);

}  // namespace leakloop
