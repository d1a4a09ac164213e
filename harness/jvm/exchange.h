#pragma once

#include <string>

#include "harness/jvm/discovery.h"

namespace leakloop {

// A folder that both a JVM and leakloop can use. For a JVM of another user or in a container, it
// is a temporary one in that JVM's /tmp.
class Exchange {
 public:
  // `preferred` serves if the JVM can write there.
  Exchange(const JvmProcess& jvm, const fs::path& preferred);

  // A folder inside `parent`, which must outlive it. It goes with this object, and all that is in
  // it. A JVM cannot be told to stop writing, but it can make no more files in a folder that is
  // gone, and those that it has open vanish when it closes them.
  Exchange(const Exchange& parent, const std::string& name);

  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  ~Exchange();

  fs::path for_jvm(const std::string& name) const { return inside_ / name; }
  fs::path for_us(const std::string& name) const { return outside_ / name; }

  // Moves a file that the JVM wrote to `destination`, for its owner's eyes only.
  void fetch(const std::string& name, const fs::path& destination) const;

  // Removes each file whose name starts so: a JVM writes a dump's parts beside it.
  void discard(const std::string& prefix) const;

 private:
  fs::path inside_;
  fs::path outside_;
  uid_t uid_;  // Of the JVM.
  gid_t gid_;
  bool is_in_jvms_tmp_ = false;
  Descriptor parent_;  // Both stay usable after a container has ended.
  Descriptor folder_;  // Open only if this object is to remove it.
};

}  // namespace leakloop
