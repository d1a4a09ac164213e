// Finds where a shell command starts Gradle, and keeps leakloop's changing variables from it.

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "harness/gradle/gradle.h"
#include "harness/os/shell_words.h"
#include "support/regex.h"

namespace leakloop::gradle {
namespace {

constexpr std::array kChangingVariables{"LEAKLOOP_ITERATION", "LEAKLOOP_PID"};

// The word that starts Gradle, itself or as a wrapper; the end if there is none.
Words::const_iterator start_of_gradle(const Words& words) {
  static const RE2 kWrapper("env|nice|nohup|timeout|sh|bash|xvfb-run");
  auto program = program_of(words);
  if (program != words.end() && *program == "command") ++program;
  if (program == words.end() || is_gradle(*program)) return program;
  const bool wraps = full_match(*program, kWrapper) && std::any_of(program, words.end(), is_gradle);
  return wraps ? program : words.end();
}

// Whether the word can be the name of a function or an alias where it stands.
bool can_be_redefined(const Words& words, Words::const_iterator word) {
  static const RE2 kName(R"([\w-]+|'\w+'|"\w+")");
  static const RE2 kTakesOnlyPrograms("exec|command|time");
  return full_match(*word, kName) &&
         (word == words.begin() || !full_match(*std::prev(word), kTakesOnlyPrograms));
}

// The answer may be yes for a mere mention, which does no harm.
bool may_define_names(std::string_view command) {
  static const RE2 kDefinition(R"(\(\s*\)|(?:^|[\s;&|(])(?:alias|function|eval|source|\.)\s)",
                               RE2::Latin1);
  return partial_match(command, kDefinition);
}

std::string prefix_for_program() {
  std::string prefix = "env ";
  for (const char* variable : kChangingVariables) prefix += fmt::format("-u {} ", variable);
  return prefix;
}

// Only the shell can know what a name stands for, since a file that it reads may define it. Unlike
// `env`, assignments leave that choice to it. They make the variables empty for a program, and for
// an alias of Gradle. A function keeps them, as its own commands may need them.
std::string prefix_for_name(std::string_view name) {
  std::string prefix;
  for (const char* variable : kChangingVariables) {
    prefix += fmt::format(
        R"sh({0}=$(case $(command -v {1}) in (alias\ *=*gradle*|*/*[!\']) ;; (*) echo "${{{0}-}}";; esac) )sh",
        variable, name);
  }
  return prefix;
}

}  // namespace

bool is_gradle(std::string_view word) {
  static const RE2 kGradle(R"((?s)(?:.*/|["'])?gradlew?["']?)", RE2::Latin1);
  return full_match(word, kGradle);
}

std::string with_steady_environment(std::string_view command) {
  const bool has_definitions = may_define_names(command);
  std::string rewritten;
  size_t copied = 0;
  for (const Words& words : simple_commands(command)) {
    const auto start = start_of_gradle(words);
    if (start == words.end()) continue;
    const auto offset = static_cast<size_t>(start->data() - command.data());
    const bool is_name = has_definitions && can_be_redefined(words, start);
    rewritten.append(command.substr(copied, offset - copied))
        .append(is_name ? prefix_for_name(*start) : prefix_for_program());
    copied = offset;
  }
  return rewritten.append(command.substr(copied));
}

}  // namespace leakloop::gradle
