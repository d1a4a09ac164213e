// Finds where a shell command starts Gradle, and keeps leakloop's changing variables from it.

#include <algorithm>
#include <vector>

#include "harness/gradle/gradle.h"
#include "harness/os/shell_words.h"
#include "support/regex.h"

namespace leakloop::gradle {
namespace {

constexpr std::string_view kWithoutVariables = "env -u LEAKLOOP_ITERATION -u LEAKLOOP_PID ";

bool is_gradle(std::string_view word) {
  static const RE2 kGradle(R"((?s)(?:.*/|["'])?gradlew?["']?)", RE2::Latin1);
  return full_match(word, kGradle);
}

// The word before which `env` belongs; null if the command starts no Gradle.
const std::string_view* start_of_gradle(const Words& words) {
  static const RE2 kWrapper("env|nice|nohup|timeout|sh|bash|xvfb-run");
  const auto program = program_of(words);
  if (program == words.end()) return nullptr;
  const bool starts_gradle = is_gradle(*program) || (full_match(*program, kWrapper) &&
                                                     std::any_of(program, words.end(), is_gradle));
  return starts_gradle ? &*program : nullptr;
}

}  // namespace

std::string with_steady_environment(std::string_view command) {
  std::string rewritten;
  size_t copied = 0;
  for (const Words& words : simple_commands(command)) {
    const std::string_view* start = start_of_gradle(words);
    if (start == nullptr) continue;
    const auto offset = static_cast<size_t>(start->data() - command.data());
    rewritten.append(command.substr(copied, offset - copied)).append(kWithoutVariables);
    copied = offset;
  }
  return rewritten.append(command.substr(copied));
}

}  // namespace leakloop::gradle
