// `run`, `reload`, `repeat`, `test`, `check` and `demo`: from the command line to a list of runs.

#include <algorithm>
#include <climits>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/cli/commands.h"
#include "harness/cli/output.h"
#include "harness/cli/resumed_settings.h"
#include "harness/loop/batch.h"
#include "harness/os/processes.h"
#include "harness/os/waiting.h"
#include "harness/scenario/document.h"
#include "harness/store/run_folder.h"
#include "harness/suite/agent.h"
#include "harness/workload/programs.h"
#include "support/error.h"
#include "support/text.h"

namespace leakloop::cli {
namespace {

// A folder may hold other YAML too, such as a list of known leaks.
std::vector<fs::path> scenario_files(const fs::path& path) {
  if (!fs::is_directory(path)) return {path};
  std::vector<fs::path> files;
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(path), {})) {
    if (file.extension() != ".yaml" && file.extension() != ".yml") continue;
    const Document document = Document::read(file);
    const Value root = document.root();
    if (root.is_map() && (root.find("target") || root.find("loop"))) {
      files.push_back(file);
    } else {
      tell(fmt::format("{}: left out, as it has neither \"target\" nor \"loop\"", file.string()));
    }
  }
  if (files.empty()) throw InputError("{}: the folder holds no scenario", path.string());
  return files;
}

// "KEY=VALUE[,KEY=VALUE]", or the cell's number.
bool selects(const std::string& selector, const Environment& cell, size_t number) {
  if (selector == std::to_string(number)) return true;
  for (const auto& [key, value] : cell) {
    const std::string pair = fmt::format("{}={}", key, value);
    if (selector == pair) return true;
    if (selector.starts_with(pair + ","))
      return selects(selector.substr(pair.size() + 1), cell, number);
  }
  return false;
}

std::vector<std::string> words_of(const Library& library) {
  std::vector<std::string> words{"leakloop", library.job_name()};
  if (!library.driver.empty()) words.insert(words.end(), {"--driver", library.driver});
  if (library.calls > 0) words.insert(words.end(), {"--calls", std::to_string(library.calls)});
  if (!library.shared_driver.empty())
    words.insert(words.end(), {"--shared-driver", library.shared_driver});
  for (const std::string& jar : library.shared) words.insert(words.end(), {"--shared", jar});
  words.insert(words.end(), library.jars.begin(), library.jars.end());
  return words;
}

std::string repeat_command(const std::string& file, const Environment& cell,
                           const RunOptions& options) {
  std::string command = options.is_suite ? "leakloop test" : "leakloop run";
  if (options.library) command = shell_command(words_of(*options.library));
  if (!file.empty()) command += " " + shell_quoted(file);
  for (const std::string& assignment : options.set) command += " --set " + shell_quoted(assignment);
  for (const auto& [key, value] : cell)
    command += " --only " + shell_quoted(fmt::format("{}={}", key, value));
  if (!options.command.empty()) command += " -- " + shell_command(options.command);
  return command;
}

void add_runs(std::vector<RunRequest>& runs, const Scenario& scenario, const std::string& file,
              const RunOptions& options) {
  size_t number = 0;
  for (const Environment& cell : cells_of(scenario)) {
    ++number;
    const auto fits = [&](const std::string& selector) { return selects(selector, cell, number); };
    if (!std::ranges::all_of(options.only, fits)) continue;
    runs.push_back({scenario, cell, {}, options.resume, repeat_command(file, cell, options)});
  }
}

// Maven has no daemon that a loop could judge, so whoever loops its tests wants `test`.
Scenario scenario_for_words(const RunOptions& options) {
  const std::vector<std::string>& words = options.command;
  if (options.is_suite) return scenario_for_suite(words, options.set);
  const auto runs_tests = [](const std::string& word) {
    return word == "test" || word == "verify";
  };
  if (suite::is_maven(words.front()) && std::ranges::any_of(words, runs_tests)) {
    throw InputError(
        "`run` loops a build against its Gradle daemon. To find leaks in tests, use: leakloop test "
        "-- {}",
        shell_command(words));
  }
  return scenario_for_command(words, options.set);
}

// Every scenario is read before the first runs.
std::vector<RunRequest> plan_runs(const RunOptions& options) {
  if (options.library && options.library->repeats() && options.library->driver.empty())
    throw InputError("give a driver with --driver; see `leakloop repeat --help`");
  if (options.library && options.library->jars.empty() && options.library->driver.empty())
    throw InputError(
        "give a jar, a folder or Maven coordinates, or a --driver that uses the --shared ones; see "
        "`leakloop reload --help`");
  if (options.is_suite && options.command.empty())
    throw InputError(
        "give -- and the command that runs the tests, as in: leakloop test -- mvn test");
  if (!options.library && options.scenarios.empty() == options.command.empty()) {
    throw InputError("give either a scenario, or -- and a command; see `leakloop run --help`");
  }
  std::vector<RunRequest> runs;
  if (options.library)
    add_runs(runs, scenario_for_library(*options.library, options.set), "", options);
  if (!options.command.empty()) add_runs(runs, scenario_for_words(options), "", options);
  for (const std::string& path : options.scenarios) {
    for (const fs::path& file : scenario_files(path)) {
      add_runs(runs, load_scenario(file, options.set), file, options);
    }
  }
  if (runs.empty()) {
    throw InputError("--only {}: fits no cell of the matrix; `leakloop check` lists them",
                     fmt::join(options.only, " "));
  }
  return runs;
}

RunOptions with_settings_of_resumed_run(RunOptions options) {
  if (!options.resume) return options;
  if (options.out.empty() || !fs::exists(fs::path(options.out) / "result.json"))
    throw InputError("--resume needs --out with the folder of the run to go on with");
  options.set = resumed_settings(options);
  if (!options.set.empty())
    tell(fmt::format("Resuming with --set {}", fmt::join(options.set, " --set ")));
  return options;
}

fs::path folder_for(const RunOptions& options, const std::string& name) {
  if (options.out.empty()) return new_folder(name);
  // One command line serves every step of a bisection.
  fs::path folder = options.out;
  for (int step = 2; options.bisect && fs::exists(folder / "result.json"); ++step) {
    folder = fs::path(options.out) / fmt::format("step-{}", step);
  }
  return folder;
}

}  // namespace

int run(const RunOptions& options) {
  std::vector<RunRequest> runs = plan_runs(with_settings_of_resumed_run(options));
  const std::string name =
      common_name(runs, [](const RunRequest& run) { return run.scenario.name; });
  const fs::path folder = folder_for(options, name);
  catch_interrupts();
  runs.front().folder = folder;
  const Verdict outcome =
      runs.size() == 1 ? conclude(run_scenario(runs.front()), folder, options.json)
                       : conclude(run_batch(name, std::move(runs), folder), folder, options.json);
  return options.bisect ? bisect_exit_code(outcome) : exit_code(outcome);
}

int check(const std::string& file, const std::vector<std::string>& set) {
  for (const fs::path& each : scenario_files(file)) {
    const Scenario scenario = load_scenario(each, set);
    const verdict::Policy& policy = scenario.policy;
    const auto is_named = [](const TargetSpec& target) {
      return target.kind != TargetSpec::Kind::kWorker;
    };
    std::vector<std::string> limits;
    if (policy.iterations != INT_MAX)
      limits.push_back(scenario.is_suite() ? "one run of its tests"
                                           : count_of(policy.iterations, "iteration"));
    if (policy.duration) limits.push_back(format_duration(*policy.duration));
    print(
        printable(fmt::format("{} is valid: \"{}\", {}, {}", each.string(), scenario.name,
                              count_of(std::ranges::count_if(scenario.targets, is_named), "target"),
                              fmt::join(limits, " or "))) +
        "\n");
    for (const std::string& gap : missing_programs(scenario))
      print(printable("  warning: " + gap) + "\n");
    size_t number = 0;
    for (const Environment& cell :
         scenario.matrix.empty() ? std::vector<Environment>() : cells_of(scenario)) {
      const std::string title = title_of({.name = scenario.name, .matrix = cell});
      print(printable(fmt::format("  cell {}: {}", ++number, title)) + "\n");
    }
  }
  return 0;
}

int demo(const std::string& out) {
  // In a build folder, the scenarios are linked beside the program.
  fs::path scenarios = own_program().parent_path() / "scenarios";
  if (!fs::exists(scenarios))
    scenarios = own_program().parent_path() / "../share/leakloop/scenarios";
  std::vector<RunRequest> runs;
  for (const char* program : {"plugin-host", "service"}) {
    const fs::path folder = fs::weakly_canonical(scenarios / program);
    std::vector<RunRequest> twins =
        plan_runs({.scenarios = {folder / "leak.yaml", folder / "fixed.yaml"}});
    twins.front().scenario.expect = Verdict::kLeak;
    std::ranges::move(twins, std::back_inserter(runs));
  }
  const fs::path destination = out.empty() ? new_folder("demo") : fs::path(out);
  catch_interrupts();
  return exit_code(conclude(run_batch("demo", runs, destination), destination, false));
}

}  // namespace leakloop::cli
