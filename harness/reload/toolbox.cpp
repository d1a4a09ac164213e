#include "harness/reload/toolbox.h"

#include <cstdlib>
#include <utility>

#include "harness/os/child.h"
#include "support/regex.h"
#include "support/text.h"

namespace leakloop::reload {

Toolbox::Toolbox(Runner runner, Environment environment, fs::path dir, fs::path folder)
    : runner_(std::move(runner)),
      environment_(std::move(environment)),
      dir_(std::move(dir)),
      folder_(std::move(folder)) {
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
    if (!environment_.contains(name) && std::getenv(name.c_str()) == nullptr)
      throw InputError("{}: the variable {} is not set", text, name);
    result += before + variable_of(environment_, name);
  }
  return result.append(rest.data(), rest.size());
}

fs::path Toolbox::program(const std::string& name, std::string_view purpose) const {
  fs::path found = find_program(name, variable_of(environment_, "PATH"));
  if (found.empty())
    throw InputError("there is no {} on the PATH, and it is needed {}", name, purpose);
  return found;
}

fs::path Toolbox::program_of_jdk(const std::string& name, std::string_view purpose) const {
  const std::string home = variable_of(environment_, "JAVA_HOME");
  if (home.empty()) return program(name, purpose);
  fs::path found = dir_ / home / "bin" / name;
  if (!fs::exists(found))
    throw InputError("JAVA_HOME is {}, which has no bin/{}, and that is needed {}", home, name,
                     purpose);
  return found;
}

}  // namespace leakloop::reload
