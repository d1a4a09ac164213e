#include "harness/jvm/discovery.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <span>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/error.h"
#include "support/text.h"

namespace leakloop {
namespace {

// For a JVM that shares no counters.
std::string command_from(const std::vector<std::string>& arguments) {
  constexpr std::array<std::string_view, 9> kTakeValue{
      "-cp",         "-classpath",    "--class-path",  "-p",         "--module-path",
      "--add-opens", "--add-exports", "--add-modules", "--add-reads"};
  size_t index = 1;
  while (index < arguments.size() && arguments[index].starts_with('-')) {
    index += std::ranges::count(kTakeValue, arguments[index]) > 0 ? 2 : 1;
  }
  const auto rest = std::span(arguments).subspan(std::min(index, arguments.size()));
  return fmt::to_string(fmt::join(rest, " "));
}

bool disables_attach(const JvmProcess& jvm) {
  const std::string capabilities = jvm.counters().text("sun.rt.jvmCapabilities");
  if (!capabilities.empty()) return capabilities.starts_with('0');
  constexpr std::string_view kFlag = "-XX:+DisableAttachMechanism";
  const auto passes_flag = [&](const std::string& variable) {
    return contains(variable.substr(0, variable.find('=')), "JAVA") && contains(variable, kFlag);
  };
  return std::ranges::count(arguments_of(jvm.pid()), kFlag) > 0 ||
         std::ranges::any_of(environment_of(jvm.pid()), passes_flag);
}

// Empty if the kernel lets us look into the process, and HotSpot would let us attach.
std::string foreign_owner(const ProcessStatus& status) {
  if (geteuid() == 0) return "";
  if (geteuid() != status.uid) {
    return fmt::format("it belongs to another user (uid {}); run leakloop as that user or as root",
                       status.uid);
  }
  if (getegid() == status.gid) return "";
  return fmt::format("it runs with another group (gid {}); run leakloop with that one, as by sg",
                     status.gid);
}

}  // namespace

PerfData JvmProcess::counters() const {
  if (perf_file.empty()) return {};
  return parse_perf_data(try_read(path_inside(pid(), perf_file)).value_or(""));
}

std::string JvmProcess::command() const {
  std::string command = counters().text("sun.rt.javaCommand");
  constexpr size_t kCounterLength = 1023;
  if (command.empty() || command.size() >= kCounterLength) return command_from(arguments_of(pid()));
  return command;
}

std::string JvmProcess::refusal() const {
  if (is_openj9) return "it is an OpenJ9 JVM, and leakloop works with HotSpot";
  if (std::string owner = foreign_owner(status); !owner.empty()) return owner;
  if (disables_attach(*this)) return "it has attach disabled (-XX:+DisableAttachMechanism)";
  return "";
}

std::optional<JvmProcess> find_jvm(int pid) {
  JvmProcess jvm;
  for (const fs::path& file : mapped_files_of(pid)) {
    const std::string name = file.filename();
    if (name == shared_library_name("jvm")) jvm.library = file;
    if (name.starts_with("libj9vm")) jvm.is_openj9 = true;
    if (file.parent_path().filename().string().starts_with("hsperfdata_")) {
      // A JVM that monitors others maps their files too.
      const std::optional<ProcessStatus> status = status_of(pid);
      if (status && name == std::to_string(status->inner_pid)) jvm.perf_file = file;
    }
  }
  const std::optional<ProcessStatus> status = jvm.library.empty() ? std::nullopt : status_of(pid);
  if (!status || status->thread_group != pid) return std::nullopt;
  jvm.status = *status;
  return jvm;
}

JvmProcess require_jvm(int pid) {
  if (const std::optional<JvmProcess> jvm = find_jvm(pid)) return *jvm;
  const std::optional<ProcessStatus> status = status_of(pid);
  if (!status) throw InputError("there is no process with pid {}", pid);
  if (status->thread_group != pid) {
    throw InputError("{} is a thread of process {}; give that pid", pid, status->thread_group);
  }
  if (const std::string owner = foreign_owner(*status); !owner.empty()) {
    throw InputError("cannot look into pid {} ({}): {}", pid, status->name, owner);
  }
  if (mapped_files_of(pid).empty()) {
    throw InputError("cannot look into pid {} ({}): permission denied, or it is not a JVM", pid,
                     status->name);
  }
  throw InputError("pid {} ({}) is not a JVM; `leakloop jvms` lists those that run", pid,
                   status->name);
}

std::vector<JvmProcess> list_jvms() {
  std::vector<JvmProcess> jvms;
  for (const int pid : all_pids()) {
    if (std::optional<JvmProcess> jvm = find_jvm(pid)) jvms.push_back(std::move(*jvm));
  }
  return jvms;
}

}  // namespace leakloop
