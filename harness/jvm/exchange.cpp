#include "harness/jvm/exchange.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <utility>

#include <fmt/ranges.h>

#include "harness/os/containers.h"
#include "harness/os/descriptors.h"
#include "support/error.h"
#include "support/text.h"

namespace leakloop {

namespace {

// Diagnostic commands cannot quote these characters, and expand "%p".
bool can_be_named(const fs::path& folder) {
  return folder.string().size() < 700 &&
         folder.string().find_first_of("\"'%\\\n") == std::string::npos;
}

// What a JVM writes to a tmpfs counts against its container's memory, and cannot be given up.
std::string lack_of_room(const JvmProcess& jvm, const fs::path& folder, int64_t bytes) {
  constexpr double kUsableShare = 0.8;
  std::error_code unknown;
  const uintmax_t available = fs::space(folder, unknown).available;
  if (!unknown && std::cmp_less(available, bytes))
    return fmt::format("has {} of free space", format_bytes(static_cast<double>(available)));
  if (bytes == 0 || !is_in_memory(folder)) return "";
  const std::optional<MemoryLimit> limit = memory_limit_of(jvm.pid());
  const auto room = static_cast<double>(limit ? limit->room() : available_memory());
  if (static_cast<double>(bytes) <= kUsableShare * room) return "";
  return fmt::format("is a tmpfs, and the JVM has only {} of memory to spare",
                     format_bytes(std::max(room, 0.0)));
}

}  // namespace

Exchange::Exchange(const JvmProcess& jvm, const fs::path& preferred, const Needs& needs)
    : inside_(preferred), outside_(preferred), uid_(jvm.status.uid), gid_(jvm.status.gid) {
  if (needs.dir.empty() && can_be_named(preferred) && uid_ == geteuid() &&
      shares_file_system(jvm.pid()) && lack_of_room(jvm, preferred, needs.bytes).empty())
    return;

  is_temporary_ = true;
  std::vector<fs::path> places{temporary_folder_of_jvms(), "/var/tmp", working_folder_of(jvm.pid()),
                               "/dev/shm"};
  if (!needs.dir.empty()) places = {needs.dir};
  std::vector<std::string> reasons;
  for (const fs::path& place : places) {
    const std::string reason = try_place(jvm, place, needs.bytes);
    if (reason.empty()) return;
    reasons.push_back(fmt::format("{} {}", place.string(), reason));
  }
  throw DumpError(
      "the target has no place {}: its {}. Name a folder on one of its volumes with dump.dir, or "
      "for `watch` with --dump-dir",
      needs.bytes == 0 ? "to write" : "for " + format_bytes(static_cast<double>(needs.bytes)),
      fmt::join(reasons, "; its "));
}

std::string Exchange::try_place(const JvmProcess& jvm, const fs::path& place, int64_t bytes) {
  if (!can_be_named(place)) return "has a name that a JVM cannot be told";
  parent_ = try_open_as_base(path_inside(jvm.pid(), place));
  if (!parent_) return "cannot be opened: " + errno_text();
  if (std::string reason = lack_of_room(jvm, path_of(parent_), bytes); !reason.empty())
    return reason;
  std::string name = path_of(parent_) / "leakloop-XXXXXX";
  const ActingAs owner(uid_, gid_);
  if (mkdtemp(name.data()) == nullptr) return "cannot be written: " + errno_text();
  folder_ = try_open(name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
  inside_ = place / fs::path(name).filename();
  outside_ = path_of(folder_);
  return "";
}

Exchange::Exchange(const Exchange& parent, const std::string& name)
    : inside_(parent.for_jvm(name)),
      uid_(parent.uid_),
      gid_(parent.gid_),
      is_temporary_(parent.is_temporary_),
      parent_(try_open_as_base(parent.outside_)) {
  {
    const ActingAs owner(uid_, gid_);
    // A run that was killed may have left it.
    if (mkdirat(parent_.get(), name.c_str(), 0700) != 0 && errno != EEXIST)
      throw WriteError(inside_);
  }
  folder_ = try_open(path_of(parent_) / name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
  if (!folder_) throw WriteError(inside_);
  outside_ = path_of(folder_);
}

Exchange::~Exchange() {
  constexpr int kMostTries = 100;  // The JVM may add a file between the two steps.
  for (int tries = 0; folder_ && tries < kMostTries; ++tries) {
    discard("");
    if (unlinkat(parent_.get(), inside_.filename().c_str(), AT_REMOVEDIR) == 0 ||
        errno != ENOTEMPTY)
      return;
  }
}

// Not remove_all: another user may own the folder, and could plant links in it.
void Exchange::discard(const std::string& prefix) const {
  std::error_code gone;
  for (fs::directory_iterator entry(outside_, gone); !gone && entry != fs::directory_iterator();
       entry.increment(gone)) {
    if (entry->path().filename().string().starts_with(prefix)) unlink(entry->path().c_str());
  }
}

void Exchange::put(const std::string& name, std::string_view content) const {
  discard(name);
  const ActingAs owner(uid_, gid_);
  const Descriptor file = try_open(for_us(name), O_WRONLY | O_CREAT | O_EXCL, 0700);
  if (!file) throw WriteError(for_jvm(name));
  write_all(file, content, for_jvm(name));
}

void Exchange::fetch(const std::string& name, const fs::path& destination) const {
  if (!is_temporary_) {
    fs::rename(for_us(name), destination);
    return;
  }
  const Descriptor source = try_open(for_us(name), O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
  const Descriptor copy = try_open(destination, O_WRONLY | O_CREAT | O_EXCL, 0600);
  if (!source || !copy || !copy_contents(source, copy)) throw WriteError(destination);
  fs::remove(for_us(name));
}

}  // namespace leakloop
