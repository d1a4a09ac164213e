#pragma once

// The man page and the shells' completions, from the command line's own definition.

#include <string>
#include <vector>

namespace leakloop::cli {

struct OptionReference {
  std::string name;   // "--out", or "DUMP" for a positional one.
  std::string value;  // "DIR"; empty for a flag.
  std::string help;
  std::vector<std::string> choices;
  bool is_required = false;

  bool is_positional() const { return !name.starts_with('-'); }
};

struct CommandReference {
  std::string name;
  std::string job;
  std::string footer;
  std::vector<OptionReference> options;
};

struct Reference {
  CommandReference program;
  std::string version;
  std::vector<CommandReference> commands;
};

std::string man_page(const Reference& reference);
std::string bash_completion(const Reference& reference);
std::string zsh_completion(const Reference& reference);
std::string fish_completion(const Reference& reference);

}  // namespace leakloop::cli
