#include "harness/os/thread_waits.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>

#include <fmt/format.h>

#include "harness/os/processes.h"
#include "support/regex.h"

namespace leakloop {
namespace {

double seconds_of(const timespec& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

// A blocked thread shows its system call with the arguments. The fourth of futex is the address of
// its time-out.
std::optional<double> remaining_wait(const fs::path& task, const Descriptor& memory) {
  static const RE2 kCall(R"(^(\d+) \S+ 0x(\w+) \S+ 0x(\w+) )");
  constexpr uint64_t kOperationBits = 0x7F;
  constexpr uint64_t kWaitForSpan = 0;  // FUTEX_WAIT, which musl uses.
  constexpr uint64_t kWaitUntil = 9;    // FUTEX_WAIT_BITSET, which glibc uses.
  constexpr uint64_t kByWallClock = 0x100;
  const std::string call = try_read(task / "syscall").value_or("");
  int number = 0;
  uint64_t flags = 0;
  off_t address = 0;
  timespec timeout{};
  if (!partial_match(call, kCall, &number, RE2::Hex(&flags), RE2::Hex(&address)) ||
      number != SYS_futex || address == 0 ||
      pread(memory.get(), &timeout, sizeof timeout, address) != sizeof timeout ||
      try_read(task / "syscall") != call) {  // A thread that woke has put other things there.
    return std::nullopt;
  }
  if ((flags & kOperationBits) == kWaitForSpan) return seconds_of(timeout);
  if ((flags & kOperationBits) != kWaitUntil) return std::nullopt;
  timespec now{};
  clock_gettime((flags & kByWallClock) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC, &now);
  return seconds_of(timeout) - seconds_of(now);
}

}  // namespace

std::map<int, double> remaining_waits_of(int pid) {
  const fs::path process = fmt::format("/proc/{}", pid);
  const Descriptor memory = try_open(process / "mem", O_RDONLY);
  // A container may have a clock of its own.
  if (!memory || try_read(process / "timens_offsets") != try_read("/proc/self/timens_offsets"))
    return {};
  std::map<int, double> waits;
  std::error_code gone;
  for (fs::directory_iterator task(process / "task", gone);
       !gone && task != fs::directory_iterator(); task.increment(gone)) {
    const std::optional<double> seconds = remaining_wait(task->path(), memory);
    if (!seconds) continue;
    if (const auto thread = status_of(std::stoi(task->path().filename())))
      waits[thread->inner_pid] = *seconds;
  }
  return waits;
}

}  // namespace leakloop
