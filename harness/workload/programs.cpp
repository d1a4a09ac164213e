#include "harness/workload/programs.h"

#include <unistd.h>

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "harness/os/child.h"
#include "harness/os/shell_words.h"
#include "support/regex.h"
#include "support/text.h"

namespace leakloop {
namespace {

struct KeyedCommand {
  std::string key;
  std::string text;
};

// leakloop's own host has no commands, but needs programs too.
void add_needs(const Library& library, const Scenario& scenario,
               std::vector<KeyedCommand>& commands) {
  const std::string key = "target." + library.job_name();
  const auto is_coordinates = [](const std::string& jar) {
    return std::ranges::count(jar, ':') >= 2;
  };
  for (const auto* jars : {&library.jars, &library.dependencies, &library.shared}) {
    if (std::ranges::any_of(*jars, is_coordinates)) commands.push_back({key, "mvn"});
  }
  const std::string home = variable_of(scenario.env, "JAVA_HOME");
  const std::string bin = home.empty() ? "" : home + "/bin/";
  commands.push_back({key, bin + "java"});
  if (library.driver.ends_with(".java")) commands.push_back({key, bin + "javac"});
}

std::vector<KeyedCommand> commands_of(const Scenario& scenario) {
  std::vector<KeyedCommand> commands{{"setup", scenario.setup}};
  const auto add_condition = [&](const char* key, const std::optional<Condition>& condition) {
    if (condition && condition->kind == Condition::Kind::kCommand)
      commands.push_back({key, condition->value});
  };
  const auto add_actions = [&](const char* key, const std::vector<Action>& actions) {
    for (const Action& action : actions) {
      if (action.kind == Action::Kind::kCommand) commands.push_back({key, action.text});
    }
  };
  for (const TargetSpec& target : scenario.targets) {
    if (target.kind == TargetSpec::Kind::kLaunch)
      commands.push_back({"target.launch", target.value});
    if (target.kind == TargetSpec::Kind::kSuite) commands.push_back({"target.test", target.value});
    if (target.kind == TargetSpec::Kind::kLibrary) add_needs(target.library, scenario, commands);
    add_condition("target.ready", target.ready);
  }
  add_actions("loop.before", scenario.before);
  add_actions("loop.run", scenario.run);
  add_condition("loop.until", scenario.until);
  add_actions("loop.after", scenario.after);
  commands.push_back({"teardown", scenario.teardown});
  return commands;
}

// Empty if the program is there.
std::string fault_of(const std::string& program, const Scenario& scenario) {
  if (!contains(program, "/"))
    return find_program(program, variable_of(scenario.env, "PATH")).empty() ? "is not on the PATH"
                                                                            : "";
  const fs::path file = scenario.dir / program;
  if (access(file.c_str(), X_OK) == 0) return "";
  if (errno == EACCES) return "is not executable";
  return scenario.setup.empty() ? "does not exist" : "does not exist, unless setup makes it";
}

}  // namespace

std::vector<std::string> missing_programs(const Scenario& scenario) {
  static const RE2 kPlainName(R"([\pL_./][\pL\d_./+-]*)");
  static const RE2 kChangesTheSearch(R"(cd|\.|source|eval|alias)");
  static const RE2 kBuiltIn(
      "break|case|command|continue|done|echo|esac|exit|export|false|fi|for|getopts|hash|kill|local|"
      "printf|pwd|read|"
      "readonly|return|set|shift|test|trap|true|type|ulimit|umask|unset|wait");
  std::vector<std::string> gaps;
  std::set<std::string_view> seen;
  const std::vector<KeyedCommand> commands = commands_of(scenario);
  for (const auto& [key, text] : commands) {
    for (const Words& words : simple_commands(text)) {
      const auto changes_search = [](std::string_view word) { return word.starts_with("PATH="); };
      const auto program = program_of(words);
      if (std::ranges::any_of(words, changes_search) ||
          (program != words.end() && full_match(*program, kChangesTheSearch)))
        break;
      if (program == words.end() || !full_match(*program, kPlainName) ||
          full_match(*program, kBuiltIn))
        continue;
      const bool is_function =
          partial_match(text, RE2::QuoteMeta(as_piece(*program)) + R"(\s*\(\s*\))");
      if (is_function || !seen.insert(*program).second) continue;
      if (const std::string fault = fault_of(std::string(*program), scenario); !fault.empty())
        gaps.push_back(fmt::format("{} starts {}, which {}.", key, *program, fault));
    }
  }
  return gaps;
}

}  // namespace leakloop
