#include "harness/scenario/target_reader.h"

#include <algorithm>
#include <array>
#include <set>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>
#include <re2/re2.h>

#include "harness/jvm/daemon_kinds.h"
#include "harness/os/network.h"
#include "harness/scenario/keys.h"
#include "support/text.h"

namespace leakloop {
namespace {

constexpr size_t kMostTargets = 10;
constexpr size_t kMostJvmArgs = 200;

// The one of `keys` that the map has, and its value.
std::pair<size_t, Value> exactly_one(const Value& map, std::span<const std::string_view> keys) {
  std::optional<std::pair<size_t, Value>> found;
  for (size_t index = 0; index < keys.size(); ++index) {
    const std::optional<Value> value = map.find(keys[index]);
    if (!value) continue;
    if (found)
      value->fail(fmt::format("cannot go with \"{}\"; give exactly one", keys[found->first]));
    found.emplace(index, *value);
  }
  if (!found) map.fail(fmt::format("needs exactly one of {}", fmt::join(keys, ", ")));
  return *found;
}

void check_regex(const Value& value) {
  const RE2 regex(value.text(), RE2::Quiet);
  if (!regex.ok()) value.fail("is no valid regular expression: " + regex.error());
}

Readiness read_readiness(const Value& map, TargetSpec::Kind target) {
  using enum Readiness::Kind;
  constexpr std::array<std::string_view, 4> kKinds{"log", "port", "http", "command"};
  map.expect_keys(scenario_keys().at("target.ready"));
  const auto [kind, value] = exactly_one(map, kKinds);
  Readiness ready{static_cast<Readiness::Kind>(kind), value.nonempty_text()};
  if (target == TargetSpec::Kind::kDaemon) map.fail("a daemon is ready when its build is");
  if (ready.kind == kLog && target != TargetSpec::Kind::kLaunch) value.fail("needs \"launch\"");
  if (ready.kind == kLog) check_regex(value);
  if (ready.kind == kHttp) value.parsed(parse_http_url);
  if (ready.kind == kPort) {
    if (value.count(1) > UINT16_MAX) value.fail("must be at most 65535");
    ready.value = std::to_string(value.count());
  }
  if (const auto timeout = map.find("timeout")) ready.timeout = timeout->seconds();
  return ready;
}

void read_flags(const Value& map, TargetSpec& target) {
  const bool is_started =
      target.kind == TargetSpec::Kind::kLaunch || target.kind == TargetSpec::Kind::kDaemon;
  for (const std::string_view key : {"max_metaspace", "jvm_args"}) {
    if (const auto value = map.find(key); value && !is_started) {
      value->fail("works only with \"launch\" or \"daemon\": a running JVM's flags are fixed");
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
  constexpr std::array<std::string_view, 5> kKinds{"launch", "pid", "pid_file", "match", "daemon"};
  map.expect_keys(scenario_keys().at("target"));
  const auto [kind, value] = exactly_one(map, kKinds);
  TargetSpec target{"jvm", static_cast<TargetSpec::Kind>(kind), value.nonempty_text()};
  if (target.kind == kPid) target.value = std::to_string(value.count(1));
  if (target.kind == kPidFile) target.value = dir / target.value;
  if (target.kind == kMatch) check_regex(value);
  if (target.kind == kDaemon) {
    std::vector<std::string_view> names;
    for (const DaemonKind& daemon : daemon_kinds()) names.push_back(daemon.name);
    target.name = target.value = names[value.choice(names)];
  }
  if (const auto name = map.find("name")) target.name = name->nonempty_text();
  if (const auto ready = map.find("ready")) target.ready = read_readiness(*ready, target.kind);
  if (const auto optional = map.find("optional")) {
    if (target.kind != kDaemon) optional->fail("works only with \"daemon\"");
    target.optional = optional->flag();
  }
  read_flags(map, target);
  return target;
}

// Gradle's compiler workers are judged with its daemon. A build has as many as it runs at once.
void add_places_for_workers(std::vector<TargetSpec>& targets, const std::set<std::string>& names) {
  constexpr size_t kMostWorkers = 4;
  const auto is_gradle = [](const TargetSpec& target) {
    return target.kind == TargetSpec::Kind::kDaemon && target.value == "gradle";
  };
  if (std::ranges::none_of(targets, is_gradle)) return;
  for (size_t place = 0; place < kMostWorkers; ++place) {
    std::string name = place == 0 ? "gradle-worker" : fmt::format("gradle-worker-{}", place + 1);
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
    targets.push_back(std::move(target));
  }
  if (targets.empty()) value.fail("needs one of launch, pid, pid_file, match, daemon");
  add_places_for_workers(targets, names);
  return targets;
}

}  // namespace leakloop
