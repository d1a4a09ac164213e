#include "harness/os/containers.h"

#include <linux/magic.h>
#include <sys/vfs.h>

#include <array>

#include <fmt/format.h>

#include "harness/os/processes.h"
#include "support/regex.h"
#include "support/text.h"

namespace leakloop {
namespace {

constexpr const char* kGroups = "/sys/fs/cgroup";

// The two versions of control groups differ only in these names.
struct GroupFiles {
  const char* membership;  // A pattern for the line that has the group's path.
  const char* folder;
  const char* limit;
  const char* used;

  const char* cache_prefix;
};

constexpr std::array kVersions{
    GroupFiles{R"((?m)^\d+:(?:[^:]*,)?memory(?:,[^:]*)?:(.*))", "memory", "memory.limit_in_bytes",
               "memory.usage_in_bytes", "total_"},
    GroupFiles{R"((?m)^0::(.*))", "", "memory.max", "memory.current", ""}};

// Zero if the file or the key is missing, and for the word "max". A key ends with its space.
int64_t number_in(const fs::path& file, const std::string& key = "") {
  int64_t number = 0;
  partial_match(try_read(file).value_or(""), RE2("(?m)^" + key + R"((\d{1,17})$)"), &number);
  return number;
}

std::optional<MemoryLimit> tighter(const std::optional<MemoryLimit>& one,
                                   const std::optional<MemoryLimit>& other) {
  return !one || (other && other->room() < one->room()) ? other : one;
}

// Version 1 writes "no limit" as a number of 19 digits.
std::optional<MemoryLimit> limit_of_group(const fs::path& group, const GroupFiles& files) {
  const int64_t limit = number_in(group / files.limit);
  if (limit == 0) return std::nullopt;
  int64_t used = number_in(group / files.used);
  for (const char* cache : {"active_file ", "inactive_file "})
    used -= number_in(group / "memory.stat", std::string(files.cache_prefix) + cache);
  return MemoryLimit{limit, std::max<int64_t>(used, 0)};
}

std::string membership_of(int pid) {
  return try_read(fmt::format("/proc/{}/cgroup", pid)).value_or("");
}

}  // namespace

// A container sees its own group as the root, so the folders of the path may be missing there.
std::optional<MemoryLimit> memory_limit_in(const fs::path& groups, std::string_view membership) {
  std::optional<MemoryLimit> tightest;
  for (const GroupFiles& files : kVersions) {
    std::string path;
    if (!partial_match(membership, files.membership, &path)) continue;
    fs::path group = groups / files.folder;
    tightest = tighter(tightest, limit_of_group(group, files));
    for (const fs::path& part : fs::path(path).relative_path()) {
      if (part == "..") break;
      tightest = tighter(tightest, limit_of_group(group /= part, files));
    }
  }
  return tightest;
}

// A path that starts with "/.." leads out of leakloop's own group, whose limit is then not the
// JVM's.
std::optional<MemoryLimit> memory_limit_of(int pid) {
  const std::string membership = membership_of(pid);
  return tighter(contains(membership, ":/..") ? std::nullopt : memory_limit_in(kGroups, membership),
                 memory_limit_in(path_inside(pid, kGroups), membership));
}

int64_t out_of_memory_kills() { return number_in("/proc/vmstat", "oom_kill "); }

std::string container_named_in(std::string_view membership) {
  std::string id;
  if (!partial_match(membership,
                     R"((?m)[/:-]([0-9a-f]{12})[0-9a-f]{52}(?:\.scope)?(?:/container)?$)", &id))
    return "";
  for (const auto& [mark, runtime] :
       {std::pair("kubepods", "kubernetes"), std::pair("docker", "docker"),
        std::pair("libpod", "podman")}) {
    if (contains(membership, mark)) return fmt::format("{} {}", runtime, id);
  }
  return id;
}

// Any other container goes by the number of its mount namespace, as `lsns` lists it.
std::string container_of(int pid) {
  if (shares_file_system(pid)) return "";
  if (std::string name = container_named_in(membership_of(pid)); !name.empty()) return name;
  std::error_code gone;
  return fs::read_symlink(fmt::format("/proc/{}/ns/mnt", pid), gone);
}

bool is_in_memory(const fs::path& folder) {
  struct statfs system{};
  return statfs(folder.c_str(), &system) == 0 &&
         (system.f_type == TMPFS_MAGIC || system.f_type == RAMFS_MAGIC);
}

}  // namespace leakloop
