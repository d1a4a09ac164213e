#include "harness/reload/toolbox.h"

#include <cstdlib>
#include <utility>

#include "support/regex.h"
#include "support/text.h"

namespace leakloop::reload {

Toolbox::Toolbox(Commands& commands, fs::path dir, fs::path folder)
    : commands_(commands), dir_(std::move(dir)), folder_(std::move(folder)) {
  fs::remove_all(folder_);
  fs::create_directories(folder_);
}

std::string Toolbox::expanded(const std::string& text) const {
  std::error_code unreadable;
  if (fs::exists(dir_ / text, unreadable)) return text;  // A file's name may hold a dollar sign.
  static const RE2 kVariable(R"((?s)(.*?)\$(?:\{(\w+)\}|(\w+)))", RE2::Latin1);
  std::string result;
  re2::StringPiece rest = as_piece(text);
  for (std::string before, braced, bare; RE2::Consume(&rest, kVariable, &before, &braced, &bare);) {
    const std::string name = braced + bare;
    if (!commands_.environment().contains(name) && std::getenv(name.c_str()) == nullptr)
      throw InputError("{}: the variable {} is not set", text, name);
    result += before + variable_of(commands_.environment(), name);
  }
  return result.append(rest.data(), rest.size());
}

fs::path Toolbox::program(const std::string& name, std::string_view purpose) const {
  fs::path found = find_program(name, variable_of(commands_.environment(), "PATH"));
  if (found.empty())
    throw InputError("there is no {} on the PATH, and it is needed {}", name, purpose);
  return found;
}

fs::path Toolbox::program_of_jdk(const std::string& name, std::string_view purpose) const {
  const std::string home = variable_of(commands_.environment(), "JAVA_HOME");
  if (home.empty()) return program(name, purpose);
  fs::path found = dir_ / home / "bin" / name;
  if (!fs::exists(found))
    throw InputError("JAVA_HOME is {}, which has no bin/{}, and that is needed {}", home, name,
                     purpose);
  return found;
}

std::optional<std::string> Toolbox::run(const std::vector<std::string>& words,
                                        const std::string& log_name) const {
  // A short loop.timeout is meant for the driver, and not for a download.
  constexpr double kLeastTimeout = 1800;
  try {
    commands_.run(shell_command(words), words.front(), log_name, kLeastTimeout);
    return std::nullopt;
  } catch (const Failure& failure) {
    const std::string output = try_read(commands_.last_log()).value_or("");
    return output.empty() ? failure.what() : output;
  }
}

}  // namespace leakloop::reload
