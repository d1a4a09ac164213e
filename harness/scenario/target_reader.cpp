#include "harness/scenario/target_reader.h"

#include <algorithm>
#include <array>
#include <set>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "harness/gradle/gradle.h"
#include "harness/scenario/keys.h"
#include "harness/scenario/step_reader.h"
#include "support/text.h"

namespace leakloop {
namespace {

constexpr size_t kMostTargets = 10;
constexpr size_t kMostJvmArgs = 200;
constexpr size_t kMostJars = 1000;

std::vector<std::string> read_jars(const std::optional<Value>& list) {
  std::vector<std::string> jars;
  for (const Value& item : list ? list->items(kMostJars) : std::vector<Value>())
    jars.push_back(item.nonempty_text());
  return jars;
}

// One value or a list stands for the jars alone.
Library read_reloaded_library(const Value& value) {
  Library library;
  if (value.is_map()) {
    value.expect_keys(scenario_keys().at("target.reload"));
    library.jars = read_jars(value.find("jars"));
    library.dependencies = read_jars(value.find("dependencies"));
    library.shared = read_jars(value.find("shared"));
    if (const auto driver = value.find("driver")) library.driver = driver->nonempty_text();
    if (const auto driver = value.find("shared_driver"))
      library.shared_driver = driver->nonempty_text();
  } else {
    library.jars = read_jars(value);
  }
  if (library.jars.empty() && library.driver.empty()) value.fail("needs jars, or a driver");
  return library;
}

Library read_repeated_library(const Value& value) {
  if (!value.is_map()) value.fail("needs a driver, as in {driver: Use.java, jars: shop.jar}");
  value.expect_keys(scenario_keys().at("target.repeat"));
  const std::optional<Value> calls = value.find("calls");
  return {.job = Library::Job::kRepeat,
          .jars = read_jars(value.find("jars")),
          .dependencies = read_jars(value.find("dependencies")),
          .driver = value.require("driver").nonempty_text(),
          .calls = calls ? calls->count(1) : 0};
}

void read_flags(const Value& map, TargetSpec& target) {
  const bool is_started = target.is_launched() || target.kind == TargetSpec::Kind::kDaemon;
  for (const std::string_view key : {"max_metaspace", "jvm_args"}) {
    if (const auto value = map.find(key); value && !is_started) {
      value->fail(
          "works only with \"launch\", \"daemon\", \"reload\" or \"repeat\": a running JVM's flags "
          "are fixed");
    }
  }
  if (const auto cap = map.find("max_metaspace")) {
    target.max_metaspace = cap->bytes();
    if (target.max_metaspace < int64_t{1} << 20) cap->fail("is under 1 MiB; is its unit missing?");
  }
  const auto args = map.find("jvm_args");
  if (!args) return;
  if (args->is_list()) {
    for (const Value& arg : args->items(kMostJvmArgs))
      target.jvm_args.push_back(arg.nonempty_text());
  } else if (!args->is_null()) {
    boost::algorithm::split(target.jvm_args, trimmed(args->nonempty_text()), boost::is_space(),
                            boost::token_compress_on);
  }
  for (const std::string& arg : target.jvm_args) {
    if (!arg.starts_with('-')) args->fail(fmt::format("\"{}\" is no JVM option", arg));
  }
}

TargetSpec read_target(const Value& map, const fs::path& dir) {
  using enum TargetSpec::Kind;
  constexpr std::array<std::string_view, 8> kKinds{"launch", "pid",    "pid_file", "match",
                                                   "daemon", "reload", "test",     "repeat"};
  map.expect_keys(scenario_keys().at("target"));
  const auto [kind, value] = map.exactly_one(kKinds);
  const bool repeats = kKinds.at(kind) == "repeat";
  TargetSpec target{"jvm", repeats ? kLibrary : static_cast<TargetSpec::Kind>(kind)};
  if (target.kind == kLibrary) {
    target.name = "host";
    target.library = repeats ? read_repeated_library(value) : read_reloaded_library(value);
  } else {
    target.value = target.kind == kMatch ? value.regex() : value.nonempty_text();
  }
  if (target.kind == kPid) target.value = std::to_string(value.count(1));
  if (target.kind == kPidFile) target.value = dir / target.value;
  if (target.kind == kDaemon) {
    const std::vector<std::string_view> names = gradle::daemon_names();
    target.name = target.value = names[value.choice(names)];
  }
  if (const auto name = map.find("name")) target.name = name->nonempty_text();
  if (const auto ready = map.find("ready")) {
    if (target.kind == kDaemon) ready->fail("a daemon is ready when its build is");
    if (target.kind == kLibrary) ready->fail("leakloop knows when its own host is ready");
    if (target.kind == kSuite) ready->fail("a test JVM is ready when its first class starts");
    target.ready = read_condition(*ready, target.is_launched());
  }
  if (const auto optional = map.find("optional")) {
    if (target.kind != kDaemon) optional->fail("works only with \"daemon\"");
    target.optional = optional->flag();
  }
  read_flags(map, target);
  return target;
}

// A daemon's compiler workers are judged with it.
void add_places_for_workers(std::vector<TargetSpec>& targets, const std::set<std::string>& names) {
  std::vector<std::string> workers;
  for (const TargetSpec& target : targets) {
    if (workers.empty() && target.kind == TargetSpec::Kind::kDaemon)
      workers = gradle::worker_names(target.value);
  }
  for (size_t place = 0; place < workers.size(); ++place) {
    std::string name = workers[place];
    while (names.contains(name)) name += "_";
    targets.push_back({.name = name,
                       .kind = TargetSpec::Kind::kWorker,
                       .value = "worker",
                       .optional = true,
                       .worker_place = place});
  }
}

}  // namespace

std::vector<TargetSpec> read_targets(const Value& value, const fs::path& dir) {
  std::vector<TargetSpec> targets;
  std::set<std::string> names;
  for (const Value& item : value.items(kMostTargets)) {
    TargetSpec target = read_target(item, dir);
    if (!item.find("name") && names.contains(target.name)) {
      target.name += fmt::format("-{}", targets.size() + 1);
    }
    if (!names.insert(target.name).second) item.fail("another target has the same name");
    if (target.kind == TargetSpec::Kind::kLibrary && value.items(kMostTargets).size() > 1)
      item.fail(
          fmt::format("a target with \"{}\" must be the only one", target.library.job_name()));
    if (target.kind == TargetSpec::Kind::kSuite && value.items(kMostTargets).size() > 1)
      item.fail("a target with \"test\" must be the only one");
    targets.push_back(std::move(target));
  }
  if (targets.empty())
    value.fail("needs one of launch, pid, pid_file, match, daemon, reload, repeat, test");
  add_places_for_workers(targets, names);
  return targets;
}

}  // namespace leakloop
