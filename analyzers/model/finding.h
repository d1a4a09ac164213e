#pragma once

// A finding is one thing to fix. It gathers the pins that this fix removes, over all families.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analyzers/model/result.h"

namespace leakloop {

// Points into the leaks that it was made from.
struct Finding {
  struct Member {
    const Leak* leak = nullptr;
    const Pin* pin = nullptr;
  };

  std::vector<Member> members;  // The first one speaks for all.
  // What the finding holds, with the loaders that only its own loaders keep alive.
  int loaders = 0;
  int64_t heap_bytes = 0;
  std::optional<int64_t> metaspace_bytes;
  bool shares_loaders = false;  // Another finding holds them too, so both must be fixed.
  bool is_minor = false;        // In a single dump, it holds far less than another finding.

  const Pin& pin() const { return *members.front().pin; }
  const Leak& leak() const { return *members.front().leak; }
  bool is_of_objects() const { return leak().is_of_objects(); }
};

// Names a pin's finding. Each pin of release 0.1.0 is a finding of its own.
inline const std::string& finding_of(const Pin& pin) {
  return pin.finding.empty() ? pin.fingerprint : pin.finding;
}

// Sorted by what the fix frees, metaspace first, and so those of loaders first; but before them
// come the objects that a JVM has died of. The minor ones come last.
std::vector<Finding> findings_of(std::span<const Leak> leaks);

}  // namespace leakloop
