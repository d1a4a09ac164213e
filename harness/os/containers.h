#pragma once

// What confines a process: its control group's memory, and the container that it runs in.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "support/file.h"

namespace leakloop {

struct MemoryLimit {
  int64_t limit = 0;
  int64_t used = 0;  // Without the file cache, which the kernel gives up when it must.

  int64_t room() const { return limit - used; }
};

// The tightest limit on the process's group or on one above it; nothing if there is none.
std::optional<MemoryLimit> memory_limit_of(int pid);

// The same for the text of a /proc/PID/cgroup, and a folder that stands for /sys/fs/cgroup.
std::optional<MemoryLimit> memory_limit_in(const fs::path& groups, std::string_view membership);

// The processes that the kernel has killed for lack of memory, in any group, since it started.
int64_t out_of_memory_kills();

// "docker 3f2a9c81d0b4"; empty if it is in no other container than leakloop.
std::string container_of(int pid);

// The same, as far as the text of a /proc/PID/cgroup tells.
std::string container_named_in(std::string_view membership);

// Whether the files in this folder take memory, as those of a tmpfs do.
bool is_in_memory(const fs::path& folder);

}  // namespace leakloop
