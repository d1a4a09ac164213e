#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/os/environment.h"
#include "support/error.h"
#include "support/file.h"

namespace leakloop::reload {

// The programs and the folder with which a library is made ready for its host.
class Toolbox {
 public:
  // Runs a program, and keeps its output in a log of that name. Returns the output if it failed,
  // and nothing if it succeeded.
  using Runner = std::function<std::optional<std::string>(const std::vector<std::string>& words,
                                                          const std::string& log_name)>;

  // `dir` is the scenario's, and `folder` takes all that is made. It is emptied.
  Toolbox(Runner runner, Environment environment, fs::path dir, fs::path folder);

  const fs::path& dir() const { return dir_; }
  const fs::path& folder() const { return folder_; }

  // Replaces $NAME and ${NAME} as a command's shell would, but refuses a name that is not set.
  std::string expanded(const std::string& text) const;

  // These throw an InputError that says what the missing program is needed for.
  fs::path program(const std::string& name, std::string_view purpose) const;
  fs::path program_of_jdk(const std::string& name, std::string_view purpose) const;

  std::optional<std::string> run(const std::vector<std::string>& words,
                                 const std::string& log_name) const {
    return runner_(words, log_name);
  }

 private:
  Runner runner_;
  Environment environment_;
  fs::path dir_;
  fs::path folder_;
};

}  // namespace leakloop::reload
