#include "harness/os/processes.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include <boost/algorithm/string.hpp>

#include "harness/os/waiting.h"
#include "support/error.h"
#include "support/regex.h"
#include "support/text.h"

namespace leakloop {
namespace {

constexpr double kGraceSeconds = 5;

fs::path proc(int pid, std::string_view entry) { return fmt::format("/proc/{}/{}", pid, entry); }

std::string read_proc(int pid, std::string_view entry) {
  return try_read(proc(pid, entry)).value_or("");
}

std::vector<std::string> split_at(std::string_view text, char separator) {
  std::vector<std::string> parts;
  if (text.ends_with(separator)) text.remove_suffix(1);
  if (!text.empty()) boost::algorithm::split(parts, text, [&](char c) { return c == separator; });
  return parts;
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    entries.push_back(entry->path());
  }
  return entries;
}

}  // namespace

std::optional<ProcessStatus> status_of(int pid) {
  static const RE2 kStat(R"((?s)^\d+ \((.*)\) (\S) (\d+) \S+ (\S+) (?:\S+ ){13}(\d+) \S+ (\d+) )");
  static const RE2 kIds(R"((?s)\nTgid:\s+(\d+).*\nUid:\s+\d+\s+(\d+).*\nGid:\s+\d+\s+(\d+))");
  static const RE2 kInnerPid(R"(\nNSpid:[^\n]*\s(\d+)\n)");
  static const RE2 kCaught(R"(\nSigCgt:\s+([0-9a-f]+))");
  static const std::string kBoot(trimmed(try_read("/proc/sys/kernel/random/boot_id").value_or("")));

  ProcessStatus status{.identity = {pid}, .inner_pid = pid};
  std::string state;
  int threads = 0;
  const std::string details = read_proc(pid, "status");
  if (!partial_match(read_proc(pid, "stat"), kStat, &status.name, &state, &status.parent,
                     &status.session, &threads, &status.identity.started) ||
      !partial_match(details, kIds, &status.thread_group, &status.uid, &status.gid) ||
      ((state == "Z" || state == "X") && threads <= 1)) {
    return std::nullopt;
  }
  status.identity.started += "@" + kBoot;
  status.is_stopped = state == "T" || state == "t";
  partial_match(details, kInnerPid, &status.inner_pid);
  uint64_t caught = 0;
  partial_match(details, kCaught, RE2::Hex(&caught));
  status.catches_sigquit = (caught & (1U << (SIGQUIT - 1))) != 0;
  return status;
}

bool is_alive(const ProcessIdentity& process) {
  const std::optional<ProcessStatus> status = status_of(process.pid);
  return status && status->identity == process;
}

int64_t available_memory() {
  int64_t kibibytes = 0;
  partial_match(try_read("/proc/meminfo").value_or(""), R"(MemAvailable: +(\d+) kB)", &kibibytes);
  return kibibytes * 1024;
}

fs::path own_program() { return fs::read_symlink("/proc/self/exe"); }

std::vector<int> all_pids() {
  std::vector<int> pids;
  for (const fs::path& entry : entries_of("/proc")) {
    const auto pid = static_cast<int>(std::strtol(entry.filename().c_str(), nullptr, 10));
    if (pid > 0 && pid != getpid()) pids.push_back(pid);
  }
  return pids;
}

std::vector<std::string> arguments_of(int pid) { return split_at(read_proc(pid, "cmdline"), '\0'); }

std::vector<std::string> environment_of(int pid) {
  return split_at(read_proc(pid, "environ"), '\0');
}

bool has_variable(int pid, std::string_view name) {
  const std::string prefix = fmt::format("{}=", name);
  return std::ranges::any_of(environment_of(pid),
                             [&](const std::string& entry) { return entry.starts_with(prefix); });
}

fs::path working_folder_of(int pid) {
  std::error_code gone;
  return fs::read_symlink(fmt::format("/proc/{}/cwd", pid), gone);
}

int64_t thread_count_of(int pid) { return std::ssize(entries_of(proc(pid, "task"))); }

int64_t resident_memory_of(int pid) {
  static const RE2 kPart(R"((?m)^(?:RssAnon|RssShmem|VmSwap):\s*(\d{1,12}) kB)");
  const std::string status = read_proc(pid, "status");
  re2::StringPiece rest = as_piece(status);
  int64_t bytes = 0;
  for (int64_t kibibytes = 0; RE2::FindAndConsume(&rest, kPart, &kibibytes);)
    bytes += kibibytes << 10;
  return bytes;
}

bool has_thread_named(int pid, std::string_view name) {
  constexpr size_t kCharsKept = 15;  // The kernel cuts a thread's name to this length.
  return std::ranges::any_of(entries_of(proc(pid, "task")), [&](const fs::path& task) {
    return trimmed(try_read(task / "comm").value_or("")) == name.substr(0, kCharsKept);
  });
}

std::vector<fs::path> open_files_of(int pid) {
  std::vector<fs::path> files;
  std::error_code gone;
  for (const fs::path& link : entries_of(proc(pid, "fd"))) {
    files.push_back(fs::read_symlink(link, gone));
  }
  return files;
}

std::vector<fs::path> mapped_files_of(int pid) {
  std::vector<fs::path> files;
  const std::string maps = read_proc(pid, "maps");
  std::string_view previous;
  for (std::string_view line : lines_of(maps)) {
    if (!contains(line, " /")) continue;
    line.remove_prefix(line.find(" /") + 1);
    constexpr std::string_view kDeleted = " (deleted)";  // As after an update of the JDK.
    if (line.ends_with(kDeleted)) line.remove_suffix(kDeleted.size());
    if (line != std::exchange(previous, line)) files.emplace_back(line);
  }
  return files;
}

std::string shared_library_name(std::string_view stem) { return fmt::format("lib{}.so", stem); }

fs::path temporary_folder_of_jvms() { return "/tmp"; }

fs::path path_inside(int pid, const fs::path& path) {
  return proc(pid, "root") / path.relative_path();
}

bool shares_file_system(int pid) {
  std::error_code gone;
  return fs::read_symlink(proc(pid, "ns/mnt"), gone) ==
             fs::read_symlink("/proc/self/ns/mnt", gone) &&
         fs::read_symlink(proc(pid, "root"), gone) == "/";
}

void send_signal(const ProcessIdentity& process, int signal) {
  if (process.pid > 0 && is_alive(process)) kill(process.pid, signal);
}

void end_processes(const std::function<bool(const ProcessStatus&)>& is_ours) {
  const CleanupScope cleanup;
  // Later rounds also catch what was forked meanwhile.
  for (const int signal : {SIGTERM, SIGKILL, SIGKILL}) {
    std::vector<ProcessIdentity> ours;
    for (const int pid : all_pids()) {
      const std::optional<ProcessStatus> status = status_of(pid);
      if (status && is_ours(*status)) ours.push_back(status->identity);
    }
    if (ours.empty()) return;
    for (const ProcessIdentity& process : ours) {
      send_signal(process, signal);
      send_signal(process, SIGCONT);
    }
    try {
      wait_until([&] { return std::ranges::none_of(ours, is_alive); }, kGraceSeconds);
    } catch (const Interrupted&) {
      continue;  // A second Ctrl-C cuts the grace short.
    }
  }
}

ActingAs::ActingAs(uid_t uid, gid_t gid) {
  if (geteuid() != 0 || (uid == 0 && gid == getegid())) return;
  own_group_ = getegid();
  if (setegid(gid) != 0 || seteuid(uid) != 0) {
    throw Error("cannot act as user {}: {}", uid, errno_text());
  }
}

ActingAs::~ActingAs() {
  if (own_group_ && (seteuid(0) != 0 || setegid(*own_group_) != 0)) std::abort();
}

}  // namespace leakloop
