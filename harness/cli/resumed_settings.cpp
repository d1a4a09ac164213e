#include "harness/cli/resumed_settings.h"

#include <algorithm>

#include "harness/os/shell_words.h"
#include "harness/store/stored_run.h"
#include "support/regex.h"

namespace leakloop::cli {
namespace {

// The cells of a batch all have the same settings, and the last is the last to be started.
std::string stored_command(const fs::path& folder) {
  const std::variant<RunResult, Batch> stored = read_folder(folder);
  if (const auto* run = std::get_if<RunResult>(&stored)) return run->command;
  const std::vector<Cell>& cells = std::get<Batch>(stored).cells;
  return cells.empty() ? "" : cells.back().run.command;
}

// The command is leakloop's own, so shell_quoted has made its words.
std::vector<std::string> settings_in(const std::string& command) {
  static const RE2 kQuoted(R"('([^']*)'|\\(.))", RE2::Latin1);
  const Words words = simple_commands(command).front();
  std::vector<std::string> settings;
  for (size_t index = 0; index + 1 < words.size() && words[index] != "--"; ++index) {
    if (words[index] != "--set") continue;
    RE2::GlobalReplace(&settings.emplace_back(words[++index]), kQuoted, R"(\1\2)");
  }
  return settings;
}

// A run's length is one setting with two keys.
bool replaces(const std::string& newer, const std::string& older) {
  const auto key_of = [](const std::string& setting) {
    const std::string key = setting.substr(0, setting.find('='));
    return (key == "loop.duration" ? "loop.iterations" : key) + ".";
  };
  return key_of(older).starts_with(key_of(newer));
}

}  // namespace

std::vector<std::string> resumed_settings(const RunOptions& options) {
  // The run's own copy of its scenario has the settings in it already.
  const auto is_stored_copy = [&](const std::string& scenario) {
    std::error_code missing;
    return fs::equivalent(scenario, fs::path(options.out) / "scenario.yaml", missing);
  };
  if (std::ranges::any_of(options.scenarios, is_stored_copy)) return options.set;
  std::vector<std::string> settings = settings_in(stored_command(options.out));
  for (const std::string& newer : options.set)
    std::erase_if(settings, [&](const std::string& older) { return replaces(newer, older); });
  settings.insert(settings.end(), options.set.begin(), options.set.end());
  return settings;
}

}  // namespace leakloop::cli
