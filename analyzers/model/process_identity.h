#pragma once

#include <string>

namespace leakloop {

// Tells a process from a later one with the same pid.
struct ProcessIdentity {
  int pid = 0;
  std::string started;

  bool operator==(const ProcessIdentity&) const = default;
};

}  // namespace leakloop
