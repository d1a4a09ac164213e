#pragma once

// What a dump shows of the OutOfMemoryError on which the JVM wrote it.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analyzers/model/frame.h"

namespace leakloop {

struct OutOfMemory {
  // The JVM writes the dump before it makes the error, so its message is not in there. The kind is
  // inferred from the stack, and from how full the heap was.
  enum class Kind : uint8_t { kHeap, kMetaspace, kLargeArray };

  Kind kind = Kind::kHeap;
  std::string thread;
  std::vector<Frame> stack;  // Innermost first.
  int64_t used_bytes = 0;    // Of all objects in the dump.
  std::optional<int64_t> max_heap;
  bool is_too_small_for_caches = false;  // Holders with a limit filled the heap.
};

constexpr const char* name_of(OutOfMemory::Kind kind) {
  if (kind == OutOfMemory::Kind::kLargeArray) return "large-array";
  return kind == OutOfMemory::Kind::kHeap ? "heap" : "metaspace";
}

}  // namespace leakloop
