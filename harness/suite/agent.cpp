#include "harness/suite/agent.h"

#include <algorithm>
#include <cstdlib>

#include <fmt/format.h>

#include "harness/gradle/gradle.h"
#include "harness/os/shell_words.h"
#include "support/error.h"
#include "support/regex.h"
#include "support/text.h"

namespace leakloop::embedded {

// The jars of harness/junit, which the build compiles into the program.
std::string_view suite_files(std::string_view name);

}  // namespace leakloop::embedded

namespace leakloop::suite {

// The run folder would not do: a JVM cannot name an agent whose path has an equals sign.
Agent::Agent(int port, const std::string& token) {
  std::string name = fs::temp_directory_path() / "leakloop-XXXXXX";
  if (name.find_first_of("=\"'") != std::string::npos)
    throw InputError("{}: a JVM cannot load an agent from there; set TMPDIR to another folder",
                     name);
  if (mkdtemp(name.data()) == nullptr) throw WriteError(name);
  folder_ = name;
  for (const char* jar : {"agent.jar", "hooks.jar", "platform.jar", "testng.jar", "asm.jar"})
    replace_file(folder_ / jar, embedded::suite_files(jar));
  replace_file(folder_ / "address", fmt::format("{} {}", port, token));
}

Agent::~Agent() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

// Surefire and Failsafe add their option for a debugger to the project's own `argLine`.
Command Agent::added_to(const std::string& command, const Environment& env) const {
  const std::string option = fmt::format("-javaagent:{0}/agent.jar={0}", folder_.string());
  const fs::path script = folder_ / "leakloop.gradle";
  replace_file(script, gradle::init_script_for_tests(option));
  std::string rewritten;
  size_t copied = 0;
  for (const Words& words : simple_commands(command)) {
    const auto tool = std::find_if(program_of(words), words.end(), [](std::string_view word) {
      return is_maven(word) || gradle::is_gradle(word);
    });
    if (tool == words.end() || *program_of(words) == "cd") continue;
    const auto end = static_cast<size_t>(tool->data() - command.data()) + tool->size();
    rewritten += command.substr(copied, end - copied) + " ";
    rewritten += is_maven(*tool) ? shell_command({"-Dmaven.surefire.debug=\"" + option + '"',
                                                  "-Dmaven.failsafe.debug=\"" + option + '"'})
                                 : shell_command({"--init-script", script});
    copied = end;
  }
  if (copied > 0) return {.text = rewritten + command.substr(copied)};
  const std::string variable = "JAVA_TOOL_OPTIONS";
  return {.text = command,
          .env = {{variable, fmt::format("{} \"{}\"", variable_of(env, variable), option)}}};
}

bool is_maven(std::string_view word) {
  static const RE2 kMaven(R"((?s)(?:.*/|["'])?mvn[wd]?["']?)", RE2::Latin1);
  return full_match(word, kMaven);
}

}  // namespace leakloop::suite
