#pragma once

#include <map>
#include <optional>
#include <string>

#include "support/file.h"

namespace leakloop {

struct Command {
  std::string text;  // For `sh -c`.
  fs::path dir;
  std::map<std::string, std::string> env;  // Added to leakloop's own.
  fs::path log;  // Both outputs are appended. A pipe would stay open as long as any daemon.
  fs::path input = "/dev/null";  // Or a named pipe, which then never seems to end.
};

struct Exit {
  int code = 0;
  int signal = 0;

  bool succeeded() const { return code == 0 && signal == 0; }
  std::string describe() const;  // "exited with status 2"
};

// A command that runs in a session of its own, out of reach of the terminal's Ctrl-C.
// It is left running unless it is ended.
class Child {
 public:
  explicit Child(const Command& command);

  int pid() const { return pid_; }

  // Empty while it runs.
  std::optional<Exit> poll();

  // Ends it and all that is still in its session.
  void end();

 private:
  int pid_ = 0;
  std::optional<Exit> exit_;
};

// Where `sh` would find the program on this PATH; empty if nowhere.
fs::path find_program(const std::string& name, const std::string& path);

}  // namespace leakloop
