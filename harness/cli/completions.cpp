#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/cli/reference.h"
#include "support/text.h"

namespace leakloop::cli {
namespace {

std::string choices_of(const OptionReference& option) {
  return fmt::to_string(fmt::join(option.choices, " "));
}

std::string zsh_argument(const OptionReference& option) {
  const std::string action = option.choices.empty() ? "_files" : "(" + choices_of(option) + ")";
  if (option.is_positional()) {
    return fmt::format("{}:{}:{}", option.value.ends_with("...") ? "*" : "", option.name, action);
  }
  return fmt::format("*{}[{}]{}", option.name, boost::replace_all_copy(option.help, "]", "\\]"),
                     option.value.empty() ? "" : ":value:" + action);
}

}  // namespace

std::string bash_completion(const Reference& reference) {
  std::string names;
  std::string cases;
  for (const CommandReference& command : reference.commands) {
    names += command.name + " ";
    std::string words;
    for (const OptionReference& option : command.options) {
      if (option.is_positional()) {
        if (!option.choices.empty()) words += choices_of(option) + " ";
        continue;
      }
      words += option.name + " ";
      if (option.value.empty()) continue;
      cases +=
          fmt::format("    {}:{}) words='{}' ;;\n", command.name, option.name, choices_of(option));
    }
    cases += fmt::format("    {}:*) words='{}' ;;\n", command.name, words);
  }
  // File names go with the words, unless a flag is being typed.
  return fmt::format(R"(_leakloop() {{
  local words=
  case ${{COMP_WORDS[1]}}:$3 in
{1}  esac
  [ "$COMP_CWORD" = 1 ] && words='{0}--help --version'
  [ -n "$2" ] || [ "$COMP_CWORD" = 1 ] || words=${{words%%--*}}
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _leakloop leakloop
)",
                     names, cases);
}

std::string zsh_completion(const Reference& reference) {
  std::string names;
  std::string cases;
  for (const CommandReference& command : reference.commands) {
    names += " " + shell_quoted(command.name + ":" + command.job);
    cases += fmt::format("  {}) _arguments", command.name);
    for (const OptionReference& option : command.options) {
      cases += " " + shell_quoted(zsh_argument(option));
    }
    cases += " ;;\n";
  }
  return fmt::format(R"(#compdef leakloop
if (( CURRENT == 2 )); then
  local -a names=({})
  _describe command names
  return
fi
shift words
(( CURRENT-- ))
case $words[1] in
{}esac
)",
                     names, cases);
}

std::string fish_completion(const Reference& reference) {
  std::string script;
  for (const CommandReference& command : reference.commands) {
    script += fmt::format("complete -c leakloop -f -n __fish_use_subcommand -a {} -d {}\n",
                          command.name, shell_quoted(command.job));
    for (const OptionReference& option : command.options) {
      if (option.is_positional() && option.choices.empty()) continue;
      script +=
          fmt::format("complete -c leakloop -n '__fish_seen_subcommand_from {}'", command.name);
      if (!option.is_positional()) {
        script += fmt::format(" -l {}{}", option.name.substr(2), option.value.empty() ? "" : " -r");
      }
      if (!option.choices.empty()) script += " -a " + shell_quoted(choices_of(option));
      script += " -d " + shell_quoted(option.help) + "\n";
    }
  }
  return script;
}

}  // namespace leakloop::cli
