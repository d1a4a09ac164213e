#include "harness/scenario/step_reader.h"

#include <algorithm>
#include <array>
#include <climits>

#include <fmt/format.h>

#include "harness/os/network.h"
#include "harness/scenario/keys.h"
#include "support/text.h"

namespace leakloop {
namespace {

constexpr size_t kMostSteps = 200;
constexpr size_t kMostLineBytes = PIPE_BUF - 1;  // A pipe takes this much whole, or not at all.

// What an edit appends to a file of this kind so that its compiled form changes; or empty.
std::string_view usual_edit(const fs::path& file) {
  static const std::map<fs::path, std::string_view> kByExtension{
      {".java", "class LeakloopEdit{n} {}"},  {".groovy", "class LeakloopEdit{n} {}"},
      {".scala", "class LeakloopEdit{n}"},    {".kt", "fun leakloopEdit{n}() = 0"},
      {".kts", "val leakloopEdit{n} = 0"},    {".gradle", "def leakloopEdit{n} = 0"},
      {".properties", "leakloop.edit={n}"},   {".xml", "<!-- leakloop edit {n} -->"},
      {".jsp", "<!-- leakloop edit {n} -->"},
  };
  const auto found = kByExtension.find(file.extension());
  return found == kByExtension.end() ? "" : found->second;
}

Action read_edit(const Value& step, const Value& file, const fs::path& dir) {
  if (const auto receiver = step.find("to")) receiver->fail("works only with \"send\"");
  Action edit{.kind = Action::Kind::kEdit, .file = (dir / file.nonempty_text()).lexically_normal()};
  const auto append = step.find("append");
  edit.text = append ? append->text() : std::string(usual_edit(edit.file));
  if (!contains(edit.text, "{n}")) {
    (append ? *append : file).fail("needs an \"append\" text with {n}, so that each edit is new");
  }
  return edit;
}

Action read_send(const Value& step, const Value& line, std::span<const TargetSpec> targets) {
  if (const auto append = step.find("append")) append->fail("works only with \"edit\"");
  std::string text = line.is_null() ? "" : line.text();
  if (text.ends_with('\n')) text.pop_back();  // A YAML block ends with one.
  if (contains(text, "\n")) line.fail("must be one line; give a step for each");
  if (text.size() > kMostLineBytes)
    line.fail(fmt::format("is longer than {} bytes", kMostLineBytes));
  const auto name = step.find("to");
  const auto receiver = std::ranges::find_if(targets, [&](const TargetSpec& target) {
    return target.kind == TargetSpec::Kind::kLaunch && (!name || name->text() == target.name);
  });
  if (receiver == targets.end() && name) name->fail("names no target that has \"launch\"");
  if (receiver == targets.end()) line.fail("needs a target with \"launch\"");
  return {.kind = Action::Kind::kSend, .text = std::move(text), .receiver = receiver->name};
}

std::vector<Action> read_actions(const std::optional<Value>& list, const Scenario& scenario) {
  constexpr std::array<std::string_view, 2> kKinds{"edit", "send"};
  std::vector<Action> actions;
  if (!list) return actions;
  for (const Value& step : list->items(kMostSteps)) {
    if (!step.is_map()) {
      actions.push_back({.text = step.nonempty_text()});
      continue;
    }
    // YAML reads a command such as `echo a: b` as a map, and text() says so.
    if (std::ranges::any_of(step.entries(),
                            [](const auto& entry) { return contains(entry.first, " "); }))
      step.text();
    step.expect_keys(scenario_keys().at("loop.before"));
    const auto [kind, value] = step.exactly_one(kKinds);
    actions.push_back(kind == 0 ? read_edit(step, value, scenario.dir)
                                : read_send(step, value, scenario.targets));
  }
  return actions;
}

}  // namespace

Condition read_condition(const Value& map, bool has_log) {
  using enum Condition::Kind;
  constexpr std::array<std::string_view, 4> kKinds{"log", "port", "http", "command"};
  const auto pattern_for_log = [&](const Value& value) {
    if (!has_log) value.fail("needs \"launch\"");
    return value.regex();
  };
  map.expect_keys(scenario_keys().at("target.ready"));
  const auto [kind, value] = map.exactly_one(kKinds);
  Condition condition{static_cast<Condition::Kind>(kind), value.nonempty_text()};
  if (condition.kind == kLog) condition.value = pattern_for_log(value);
  if (condition.kind == kHttp) value.parsed(check_http_url);
  if (condition.kind == kPort) {
    if (value.count(1) > UINT16_MAX) value.fail("must be at most 65535");
    condition.value = std::to_string(value.count());
  }
  if (const auto failure = map.find("fail_on")) condition.fail_on = pattern_for_log(*failure);
  if (const auto timeout = map.find("timeout")) condition.timeout = timeout->seconds();
  return condition;
}

void read_steps(const Value& loop, Scenario& scenario) {
  scenario.before = read_actions(loop.find("before"), scenario);
  scenario.after = read_actions(loop.find("after"), scenario);
  if (const TargetSpec& first = scenario.targets.front();
      first.kind == TargetSpec::Kind::kLibrary) {
    for (const std::string_view key : {"run", "until"}) {
      if (const auto value = loop.find(key))
        value->fail(fmt::format("cannot go with target.{}, whose host runs the code itself",
                                first.library.job_name()));
    }
    return;
  }
  scenario.run = read_actions(loop.require("run"), scenario);
  if (scenario.run.empty()) loop.require("run").fail("has no value");
  if (const auto until = loop.find("until"))
    scenario.until =
        read_condition(*until, std::ranges::any_of(scenario.targets, &TargetSpec::is_launched));
}

}  // namespace leakloop
