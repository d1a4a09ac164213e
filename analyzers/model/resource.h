#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "analyzers/model/sample.h"

namespace leakloop {

// Something that a JVM can use up. `assert.KEY.per_iteration` gives it a budget.
struct Resource {
  std::string_view key;
  int64_t Sample::* measure;
  bool in_bytes;
};

inline constexpr Resource kMetaspace{"metaspace", &Sample::metaspace_used, true};
inline constexpr Resource kHeap{"heap", &Sample::heap_used, true};
inline constexpr Resource kThreads{"threads", &Sample::threads, false};
inline constexpr Resource kDescriptors{"descriptors", &Sample::descriptors, false};

// The process's own memory has no budget, since compilers and allocators move it by megabytes.
inline constexpr Resource kResident{"memory", &Sample::resident, true};

inline constexpr std::array kResources{kMetaspace, kHeap, kThreads, kDescriptors};

}  // namespace leakloop
