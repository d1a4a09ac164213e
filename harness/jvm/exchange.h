#pragma once

#include <string>

#include "harness/jvm/discovery.h"
#include "support/error.h"

namespace leakloop {

// A dump could not be had, though the JVM lives.
class DumpError : public Error {
 public:
  using Error::Error;
};

// A folder that both a JVM and leakloop can use. For a JVM of another user or in a container, it
// is a temporary one in that JVM's own file system.
class Exchange {
 public:
  struct Needs {
    fs::path dir;       // That the user has chosen, as the JVM sees it; or empty.
    int64_t bytes = 0;  // That the JVM will write. It must not be killed for them, as on a tmpfs.
  };

  // Unless a folder was chosen, `preferred` serves if the JVM can write there, and otherwise the
  // first of the usual places that will do. Throws a DumpError that says why none does.
  Exchange(const JvmProcess& jvm, const fs::path& preferred, const Needs& needs);

  // A folder inside `parent`, which must outlive it. It goes with this object, and all that is in
  // it. A JVM cannot be told to stop writing, but it can make no more files in a folder that is
  // gone, and those that it has open vanish when it closes them.
  Exchange(const Exchange& parent, const std::string& name);

  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  ~Exchange();

  fs::path for_jvm(const std::string& name) const { return inside_ / name; }
  fs::path for_us(const std::string& name) const { return outside_ / name; }

  // Writes a new file that the JVM can read.
  void put(const std::string& name, std::string_view content) const;

  // Moves a file that the JVM wrote to `destination`, for its owner's eyes only.
  void fetch(const std::string& name, const fs::path& destination) const;

  // Removes each file whose name starts so: a JVM writes a dump's parts beside it.
  void discard(const std::string& prefix) const;

 private:
  // Returns why that place will not do; empty if it does.
  std::string try_place(const JvmProcess& jvm, const fs::path& place, int64_t bytes);
  fs::path inside_;
  fs::path outside_;
  uid_t uid_;  // Of the JVM.
  gid_t gid_;
  bool is_temporary_ = false;
  Descriptor parent_;  // Both stay usable after a container has ended.
  Descriptor folder_;  // Open only if this object is to remove it.
};

}  // namespace leakloop
