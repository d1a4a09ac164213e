// The only file that uses Boost.Process.

#include "harness/os/child.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include <boost/algorithm/string/split.hpp>
#include <boost/version.hpp>

#define BOOST_PROCESS_USE_STD_FS
#if BOOST_VERSION >= 108600
#include <boost/process/v1/args.hpp>
#include <boost/process/v1/child.hpp>
#include <boost/process/v1/env.hpp>
#include <boost/process/v1/exe.hpp>
#include <boost/process/v1/extend.hpp>
#include <boost/process/v1/search_path.hpp>
namespace process = boost::process::v1;
#else
#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/env.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/search_path.hpp>
namespace process = boost::process;
#endif

#include "harness/os/processes.h"
#include "support/error.h"

namespace leakloop {

std::string Exit::describe() const {
  if (signal != 0) return fmt::format("was killed by signal {} ({})", signal, strsignal(signal));
  return fmt::format("exited with status {}", code);
}

Child::Child(const Command& command) {
  // Open for writing too, so that a pipe has a writer for as long as the command lives.
  const Descriptor input = try_open(command.input, O_RDWR);
  if (!input) throw WriteError(command.input);
  const Descriptor log = try_open(command.log, O_WRONLY | O_CREAT | O_APPEND);
  if (!log) throw WriteError(command.log);
  const Descriptor dir = try_open(command.dir, O_RDONLY | O_DIRECTORY);
  if (!dir) throw Error("cannot run commands in {}: {}", command.dir.string(), errno_text());

  process::environment env = boost::this_process::environment();
  for (const auto& [name, value] : command.env) env[name] = value;
  env["PWD"] = command.dir.string();
  // This runs in the new process, between fork and exec.
  const auto prepare = [&](auto& executor) {
    const auto require = [&](bool succeeded, const char* message) {
      if (succeeded) return;
      executor.set_error(std::error_code(errno, std::generic_category()), message);
      _exit(127);  // Boost.Process would run the command all the same, in the wrong folder.
    };
    // A shell starts its background jobs with these ignored, and a JVM would inherit that.
    require(signal(SIGINT, SIG_DFL) != SIG_ERR, "cannot reset a command's SIGINT");
    require(signal(SIGQUIT, SIG_DFL) != SIG_ERR, "cannot reset a command's SIGQUIT");
    require(setsid() >= 0, "cannot give a command its own session");
    require(fchdir(dir.get()) == 0, "cannot enter a command's folder");
    require(dup2(input.get(), STDIN_FILENO) >= 0, "cannot connect a command's input");
    require(dup2(log.get(), STDOUT_FILENO) >= 0, "cannot connect a command's output");
    require(dup2(log.get(), STDERR_FILENO) >= 0, "cannot connect a command's error output");
  };
  process::child child(process::exe = "/bin/sh",
                       process::args = std::vector<std::string>{"-c", command.text}, env,
                       process::extend::on_exec_setup = prepare);
  pid_ = child.id();
  child.detach();  // Its own waits cannot tell exit code 9 from SIGKILL, and may block.
}

std::optional<Exit> Child::poll() {
  int status = 0;
  if (!exit_ && waitpid(pid_, &status, WNOHANG) == pid_) {
    exit_ = WIFSIGNALED(status) ? Exit{.signal = WTERMSIG(status)} : Exit{WEXITSTATUS(status)};
  }
  return exit_;
}

void Child::end() {
  // Once the child is reaped and its session is empty, its pid may lead somebody else's.
  if (exit_ && status_of(pid_)) return;
  end_processes([&](const ProcessStatus& process) { return process.session == pid_; });
  poll();
}

fs::path find_program(const std::string& name, const std::string& path) {
  std::vector<std::string> folders;
  boost::algorithm::split(folders, path, [](char c) { return c == ':'; });
  return process::search_path(name, std::vector<fs::path>(folders.begin(), folders.end()));
}

}  // namespace leakloop
