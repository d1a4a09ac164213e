#include "harness/os/shell_words.h"

#include <algorithm>

#include "support/regex.h"

namespace leakloop {

std::vector<Words> simple_commands(std::string_view text) {
  static const RE2 kToken(
      R"re((?s)(?:[ \t]|\\\n)*(?:#[^\n]*|([;&|()\n])|)re"
      R"re(((?:\\.|'[^']*'|"(?:\\.|[^"\\])*"|\$\([^()]*\)|[<>]&|[^\s;&|()'"`\\])+)))re",
      RE2::Latin1);
  std::vector<Words> commands(1);
  re2::StringPiece rest = as_piece(text);
  for (re2::StringPiece separator, word; RE2::Consume(&rest, kToken, &separator, &word);) {
    if (as_view(word).starts_with("<<")) break;
    if (!word.empty()) commands.back().emplace_back(as_view(word));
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
  return std::ranges::find_if_not(words,
                                  [](std::string_view word) { return full_match(word, kPrefix); });
}

}  // namespace leakloop
