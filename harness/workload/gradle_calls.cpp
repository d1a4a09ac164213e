#include "harness/workload/gradle_calls.h"

#include <algorithm>
#include <vector>

#include <re2/re2.h>

namespace leakloop {
namespace {

constexpr std::string_view kWithoutVariables = "env -u LEAKLOOP_ITERATION -u LEAKLOOP_PID ";

// The words of one simple command, which point into the text.
using Words = std::vector<std::string_view>;

// It only has to find where commands start, so it stops at what it cannot follow: a here-document,
// or a quote that never ends. Whatever comes after that is left as it is.
std::vector<Words> simple_commands(std::string_view text) {
  static const RE2 kToken(
      R"re((?s)(?:[ \t]|\\\n)*(?:#[^\n]*|([;&|()\n])|)re"
      R"re(((?:\\.|'[^']*'|"(?:\\.|[^"\\])*"|\$\([^()]*\)|[<>]&|[^\s;&|()'"`\\])+)))re",
      RE2::Latin1);
  std::vector<Words> commands(1);
  re2::StringPiece rest(text.data(), text.size());
  for (re2::StringPiece separator, word; RE2::Consume(&rest, kToken, &separator, &word);) {
    if (word.starts_with("<<")) break;
    if (!word.empty()) commands.back().emplace_back(word.data(), word.size());
    if (separator.empty()) continue;
    // A lone word before one of these is the name of a function, or a pattern of `case`.
    const bool is_name =
        commands.back().size() == 1 && (separator == "(" || separator == ")" || separator == "|");
    if (is_name) commands.back().clear();
    commands.emplace_back();
  }
  return commands;
}

bool is_gradle(std::string_view word) {
  static const RE2 kGradle(R"((?s)(?:.*/|["'])?gradlew?["']?)", RE2::Latin1);
  return RE2::FullMatch(word, kGradle);
}

// The word before which `env` belongs; null if the command starts no Gradle.
const std::string_view* start_of_gradle(const Words& words) {
  static const RE2 kPrefix(R"((?s)\w+=.*|exec|time|if|then|elif|else|while|until|do|[!{])",
                           RE2::Latin1);
  static const RE2 kWrapper("env|nice|nohup|timeout|sh|bash|xvfb-run");
  const auto program = std::ranges::find_if_not(
      words, [](std::string_view word) { return RE2::FullMatch(word, kPrefix); });
  if (program == words.end()) return nullptr;
  const bool starts_gradle = is_gradle(*program) || (RE2::FullMatch(*program, kWrapper) &&
                                                     std::any_of(program, words.end(), is_gradle));
  return starts_gradle ? &*program : nullptr;
}

}  // namespace

std::string with_steady_gradle_environment(std::string_view command) {
  std::string rewritten;
  const char* copied = command.data();
  for (const Words& words : simple_commands(command)) {
    const std::string_view* start = start_of_gradle(words);
    if (start == nullptr) continue;
    rewritten.append(copied, start->data()).append(kWithoutVariables);
    copied = start->data();
  }
  return rewritten.append(copied, command.data() + command.size());
}

}  // namespace leakloop
