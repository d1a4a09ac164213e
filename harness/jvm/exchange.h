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
  Descriptor tmp_;  // Both stay usable after a container has ended.
  Descriptor folder_;
};

}  // namespace leakloop
