#include "harness/jvm/exchange.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "harness/os/descriptors.h"
#include "support/error.h"

namespace leakloop {

Exchange::Exchange(const JvmProcess& jvm, const fs::path& preferred)
    : inside_(preferred), outside_(preferred), uid_(jvm.status.uid), gid_(jvm.status.gid) {
  // Diagnostic commands cannot quote these characters, and expand "%p".
  const bool can_be_named = preferred.string().size() < 700 &&
                            preferred.string().find_first_of("\"'%\\\n") == std::string::npos;
  if (can_be_named && jvm.status.uid == geteuid() && shares_file_system(jvm.pid())) return;

  is_in_jvms_tmp_ = true;
  parent_ = try_open_as_base(path_inside(jvm.pid(), temporary_folder_of_jvms()));
  std::string name = path_of(parent_) / "leakloop-XXXXXX";
  const ActingAs owner(uid_, gid_);
  if (mkdtemp(name.data()) == nullptr) throw WriteError("the target's /tmp");
  folder_ = try_open(name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
  inside_ = temporary_folder_of_jvms() / fs::path(name).filename();
  outside_ = path_of(folder_);
}

Exchange::Exchange(const Exchange& parent, const std::string& name)
    : inside_(parent.for_jvm(name)),
      uid_(parent.uid_),
      gid_(parent.gid_),
      is_in_jvms_tmp_(parent.is_in_jvms_tmp_),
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

void Exchange::fetch(const std::string& name, const fs::path& destination) const {
  if (!is_in_jvms_tmp_) {
    fs::rename(for_us(name), destination);
    return;
  }
  const Descriptor source = try_open(for_us(name), O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
  const Descriptor copy = try_open(destination, O_WRONLY | O_CREAT | O_EXCL, 0600);
  if (!source || !copy || !copy_contents(source, copy)) throw WriteError(destination);
  fs::remove(for_us(name));
}

}  // namespace leakloop
