#include "harness/scenario/scenario.h"

#include <algorithm>
#include <array>
#include <climits>

#include <fmt/format.h>

#include "analyzers/model/resource.h"
#include "harness/gradle/gradle.h"
#include "harness/reload/protocol.h"
#include "harness/scenario/document.h"
#include "harness/scenario/keys.h"
#include "harness/scenario/known_leaks.h"
#include "harness/scenario/step_reader.h"
#include "harness/scenario/target_reader.h"
#include "harness/scenario/units.h"
#include "support/regex.h"
#include "support/text.h"

namespace leakloop {
namespace {

constexpr size_t kMostCells = 256;
constexpr size_t kMostItems = 200;
constexpr size_t kMostMatrixKeys = 100;
constexpr int kUsualMaxFailures = 3;

template <size_t Count>
using Words = std::array<std::string_view, Count>;

// A section whose keys are checked.
std::optional<Value> section(const Value& parent, std::string_view key) {
  std::optional<Value> value = parent.find(key);
  if (value) value->expect_keys(scenario_keys().at(value->path()));
  return value;
}

void check_variable_name(const std::string& name, const Value& value) {
  if (!full_match(name, "[A-Za-z_][A-Za-z0-9_.-]*")) {
    value.fail("is no valid name of an environment variable");
  }
}

void read_environment(const Value& root, Scenario& scenario) {
  const auto text_of = [](const Value& value) { return value.is_null() ? "" : value.text(); };
  if (const auto env = root.find("env")) {
    for (const auto& [name, value] : env->entries()) {
      check_variable_name(name, value);
      scenario.env[name] = text_of(value);
    }
  }
  const auto matrix = root.find("matrix");
  if (!matrix) return;
  size_t cells = 1;
  for (const auto& [name, list] : matrix->entries()) {
    check_variable_name(name, list);
    std::vector<std::string> values;
    for (const Value& value : list.items(kMostCells)) values.push_back(text_of(value));
    if (values.empty()) list.fail("needs at least one value");
    cells *= values.size();
    if (cells > kMostCells) list.fail(fmt::format("the matrix has over {} cells", kMostCells));
    if (scenario.matrix.size() == kMostMatrixKeys) {
      list.fail(fmt::format("the matrix has over {} keys", kMostMatrixKeys));
    }
    scenario.matrix.emplace_back(name, std::move(values));
  }
}

double positive_seconds(const Value& value) {
  if (value.seconds() <= 0) value.fail("must be more than zero");
  return value.seconds();
}

void read_length(const Value& loop, verdict::Policy& policy) {
  if (const auto value = loop.find("duration")) {
    policy.duration = positive_seconds(*value);
    policy.iterations = INT_MAX;
  }
  if (const auto value = loop.find("iterations")) policy.iterations = value->count(1);
  if (const auto value = loop.find("warmup")) policy.warmup = value->count();
  if (const auto value = loop.find("settle")) policy.settle = value->seconds();
  // A scenario that waits longer for its loaders to go must not be convicted sooner.
  const auto confirm = loop.find("confirm");
  policy.confirm = confirm ? confirm->seconds() : std::max(policy.confirm, policy.settle);
  if (const auto value = loop.find("stop_on_leak")) policy.stop_on_leak = value->flag();
}

void read_loop(const Value& loop, Scenario& scenario) {
  loop.expect_keys(scenario_keys().at("loop"));
  read_length(loop, scenario.policy);
  if (const auto value = loop.find("timeout")) scenario.timeout = positive_seconds(*value);

  const auto on_failure = loop.find("on_failure");
  const bool goes_on = on_failure && on_failure->choice(Words<2>{"stop", "continue"}) == 1;
  scenario.max_failures = goes_on ? kUsualMaxFailures : 0;
  if (const auto value = loop.find("max_failures")) {
    if (!goes_on) value->fail("needs \"on_failure: continue\"");
    scenario.max_failures = value->count();
  }
  read_steps(loop, scenario);
}

void read_assertions(const Value& assertions, verdict::Policy& policy) {
  if (const auto loaders = section(assertions, "loaders")) {
    if (const auto value = loaders->find("mode")) {
      policy.mode = static_cast<verdict::Mode>(value->choice(Words<2>{"trend", "strict"}));
    }
    if (const auto value = loaders->find("tolerance")) policy.tolerance = value->count();
    if (const auto value = loaders->find("max_held")) policy.max_held = value->count();
    if (const auto globs = loaders->find("ignore")) {
      for (const Value& glob : globs->items(kMostItems)) policy.ignore.push_back(glob.text());
    }
  }
  for (const Resource& resource : kResources) {
    const auto budget = section(assertions, resource.key);
    if (!budget) continue;
    const Value rate = budget->require("per_iteration");
    policy.budgets[std::string(resource.key)] =
        resource.in_bytes ? static_cast<double>(rate.bytes()) : rate.parsed(parse_rate);
  }
  if (const auto value = assertions.find("allow_idle")) policy.allow_idle = value->flag();
}

// A redeploy that fails quietly still makes its host allocate, and must not pass for a request.
bool is_about_loaders(const Value& root, const Scenario& scenario) {
  const auto reloads = [](const TargetSpec& target) {
    return target.max_metaspace > 0 ||
           (target.kind == TargetSpec::Kind::kLibrary && !target.library.repeats());
  };
  const auto redeploys = [](const Action& action) {
    return partial_match(action.text, R"((?i)\b(?:reload|(?:re)?deploy)\b)");
  };
  const auto assertions = section(root, "assert");
  const bool has_own_host = scenario.targets.front().kind == TargetSpec::Kind::kLibrary;
  return std::ranges::any_of(scenario.targets, reloads) ||
         (!has_own_host && std::ranges::any_of(scenario.run, redeploys)) ||
         std::ranges::count(scenario.before, Action::Kind::kEdit, &Action::kind) > 0 ||
         (assertions && (assertions->find("loaders") || assertions->find("metaspace")));
}

void read_known(const Value& assertions, Scenario& scenario) {
  if (const auto value = assertions.find("known")) {
    scenario.known_file = (scenario.dir / value->nonempty_text()).lexically_normal();
    scenario.policy.known = read_known_leaks(scenario.known_file);
  }
}

// They need not exist yet, since `setup` may make them; but then no source is found in them.
std::vector<fs::path> read_sources(const std::optional<Value>& folders, const fs::path& dir) {
  if (!folders) return {dir};
  std::vector<fs::path> sources;
  for (const Value& folder : folders->items(kMostItems)) {
    sources.push_back((dir / folder.nonempty_text()).lexically_normal());
    if (fs::is_regular_file(sources.back()))
      folder.fail("is a file; give the folder that holds it");
  }
  return sources;
}

void read_dump(const Value& dump, Scenario& scenario) {
  if (const auto when = dump.find("when")) {
    const auto chosen =
        static_cast<verdict::DumpWhen>(when->choice(Words<3>{"leak", "always", "never"}));
    scenario.policy.dump_when = chosen;
    if (chosen == verdict::DumpWhen::kNever && scenario.policy.mode == verdict::Mode::kStrict) {
      when->fail("cannot be never in the strict mode, which needs a dump");
    }
  }
  if (const auto value = dump.find("dir")) {
    scenario.dump_dir = value->nonempty_text();
    if (scenario.dump_dir.is_relative()) value->fail("must be absolute, as the target sees it");
  }
  if (const auto value = dump.find("keep")) scenario.dumps_kept = value->count();
  if (const auto value = dump.find("max_size")) scenario.dump_budget = value->bytes();
  if (const auto value = dump.find("every")) {
    if (scenario.policy.dump_when == verdict::DumpWhen::kNever)
      value->fail("contradicts \"never\"");
    scenario.dump_every = value->count(1);
  }
}

// leakloop's own host is driven like any other: it is sent a line, and answers in its log.
void complete_for_own_host(const Value& root, Scenario& scenario) {
  constexpr double kSecondsToReport = 10;  // The host itself says where a driver hangs.
  TargetSpec& host = scenario.targets.front();
  if (const auto loop = root.find("loop"); loop && loop->find("timeout"))
    host.library.timeout = scenario.timeout;
  host.ready = {.value = reload::kReady,
                .fail_on = reload::kFailed,
                .timeout = host.library.timeout + Condition().timeout};
  scenario.run = {{.kind = Action::Kind::kSend, .text = reload::kRequest, .receiver = host.name}};
  scenario.until = {.value = reload::kFinished,
                    .fail_on = reload::kFailed,
                    .timeout = host.library.timeout + kSecondsToReport};
  if (host.library.driver.ends_with(".java")) {
    const fs::path folder = (scenario.dir / host.library.driver).lexically_normal().parent_path();
    const auto holds_it = [&](const fs::path& source) {
      return (folder / "").string().starts_with((source / "").string());
    };
    if (std::ranges::none_of(scenario.sources, holds_it)) scenario.sources.push_back(folder);
  }
}

// A suite runs once and at its own pace, so most of what shapes a loop means nothing to it.
void read_suite(const Value& root, Scenario& scenario) {
  constexpr double kLongestSuite = 24 * 3600;
  scenario.timeout = kLongestSuite;
  scenario.policy.warmup = 0;
  if (const auto loop = root.find("loop")) {
    for (const auto& [key, value] : loop->entries()) {
      if (key == "timeout") {
        scenario.timeout = positive_seconds(value);
      } else if (key == "settle") {
        scenario.policy.settle = value.seconds();
      } else {
        value.fail("a test suite runs once; its loop has only \"timeout\" and \"settle\"");
      }
    }
  }
  if (scenario.policy.dump_when == verdict::DumpWhen::kNever)
    root.require("dump").fail("a test suite is judged by dumps; \"keep: 0\" deletes them at once");
  if (scenario.policy.mode == verdict::Mode::kStrict)
    root.require("assert").fail("a test suite has no strict mode");
}

Scenario read_scenario(Document& document, const std::vector<std::string>& overrides,
                       const fs::path& folder, std::string name) {
  document.root().entries();  // --set needs a map to work on.
  for (const std::string& assignment : overrides) document.set(assignment);
  // A length given on the command line replaces the file's, whichever way that is given.
  if (document.was_set("loop.duration") != document.was_set("loop.iterations")) {
    document.remove("loop", document.was_set("loop.duration") ? "iterations" : "duration");
  }

  const Value root = document.root();
  if (root.is_null()) root.fail("the scenario is empty; `leakloop init` writes one");
  root.expect_keys(scenario_keys().at(""));
  Scenario scenario{.name = std::move(name), .dir = folder};
  if (const auto value = root.find("name")) scenario.name = value->nonempty_text();
  if (const auto value = root.find("dir")) {
    scenario.dir = fs::weakly_canonical(folder / value->text());
    if (!fs::is_directory(scenario.dir)) value->fail("there is no folder " + scenario.dir.string());
  }
  scenario.sources = read_sources(root.find("sources"), scenario.dir);
  read_environment(root, scenario);
  if (const auto value = root.find("setup")) scenario.setup = value->text();
  if (const auto value = root.find("teardown")) scenario.teardown = value->text();
  if (const auto value = root.find("expect")) {
    scenario.expect =
        value->choice(Words<2>{"pass", "leak"}) == 0 ? Verdict::kPass : Verdict::kLeak;
  }
  if (const auto value = root.find("jfr")) scenario.records_flight = value->flag();
  if (const auto value = root.find("witness")) {
    scenario.witness =
        static_cast<Scenario::WitnessWhen>(value->choice(Words<3>{"auto", "always", "never"}));
  }
  scenario.targets = read_targets(root.require("target"), scenario.dir);
  const bool has_own_host = scenario.targets.front().kind == TargetSpec::Kind::kLibrary;
  if (!scenario.is_suite() && (!has_own_host || root.find("loop")))
    read_loop(root.require("loop"), scenario);
  if (has_own_host) complete_for_own_host(root, scenario);
  if (const auto value = section(root, "assert")) {
    read_assertions(*value, scenario.policy);
    read_known(*value, scenario);
  }
  scenario.policy.is_about_loaders = is_about_loaders(root, scenario);
  if (const auto value = section(root, "dump")) read_dump(*value, scenario);
  if (scenario.is_suite()) read_suite(root, scenario);
  if (const auto logs = section(root, "logs")) {
    if (const auto value = logs->find("max_size")) scenario.log_budget = value->bytes();
  }
  // So that the stored copy runs from where it is stored.
  document.set("dir=" + YAML::Dump(YAML::Node(scenario.dir.string())));
  document.set("name=" + YAML::Dump(YAML::Node(scenario.name)));
  scenario.text = document.text();
  return scenario;
}

}  // namespace

Scenario load_scenario(const fs::path& file, const std::vector<std::string>& overrides) {
  Document document = Document::read(file);
  return read_scenario(document, overrides, fs::canonical(fs::absolute(file).parent_path()),
                       file.stem());
}

verdict::Policy load_policy(const fs::path& file) {
  const Document document = Document::read(file);
  verdict::Policy policy;
  if (const auto value = section(document.root(), "loop")) read_length(*value, policy);
  if (const auto value = section(document.root(), "assert")) read_assertions(*value, policy);
  return policy;
}

Scenario scenario_for_command(const std::vector<std::string>& command,
                              const std::vector<std::string>& overrides) {
  YAML::Node root;
  for (const std::string_view kind : gradle::daemon_names()) {
    YAML::Node target;
    target["daemon"] = std::string(kind);
    target["optional"] = true;
    root["target"].push_back(target);
  }
  root["loop"]["run"] = shell_command(command);
  Document document("the command", YAML::Dump(root));
  return read_scenario(document, overrides, fs::current_path(), fs::current_path().filename());
}

Scenario scenario_for_suite(const std::vector<std::string>& command,
                            const std::vector<std::string>& overrides) {
  YAML::Node root;
  root["target"]["test"] = shell_command(command);
  Document document("the command", YAML::Dump(root));
  return read_scenario(document, overrides, fs::current_path(), fs::current_path().filename());
}

Scenario scenario_for_library(const Library& library, const std::vector<std::string>& overrides) {
  YAML::Node root;
  YAML::Node keys = root["target"][library.job_name()];
  keys["jars"] = library.jars;
  if (!library.shared.empty()) keys["shared"] = library.shared;
  if (!library.driver.empty()) keys["driver"] = library.driver;
  if (!library.shared_driver.empty()) keys["shared_driver"] = library.shared_driver;
  if (library.calls > 0) keys["calls"] = library.calls;
  // "okio" for its coordinates, "shop" for shop.jar, and the driver's name if all jars are shared.
  std::string name = library.jars.empty() ? library.driver : library.jars.front();
  RE2::Replace(&name, R"(^[^/:]+:([^/:]+):.*|^(?:.*/)?([^/]+?)(?:\.jar|\.java)?/*$)", "\\1\\2");
  Document document("the command", YAML::Dump(root));
  return read_scenario(document, overrides, fs::current_path(), name);
}

std::vector<Environment> cells_of(const Scenario& scenario) {
  std::vector<Environment> cells(1);
  for (const auto& [name, values] : scenario.matrix) {
    std::vector<Environment> extended;
    for (const Environment& cell : cells) {
      for (const std::string& value : values) extended.emplace_back(cell)[name] = value;
    }
    cells = std::move(extended);
  }
  return cells;
}

}  // namespace leakloop
