#include "harness/workload/shell_words.h"

#include <algorithm>

#include <re2/re2.h>

namespace leakloop {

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

Words::const_iterator program_of(const Words& words) {
  static const RE2 kPrefix(R"((?s)\w+=.*|exec|time|if|then|elif|else|while|until|do|[!{])",
                           RE2::Latin1);
  return std::ranges::find_if_not(
      words, [](std::string_view word) { return RE2::FullMatch(word, kPrefix); });
}

}  // namespace leakloop
