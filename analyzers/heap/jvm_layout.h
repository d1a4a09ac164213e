#pragma once

// A dump holds no sizes of objects, so they are worked out as HotSpot would lay the objects out.

#include <cstdint>
#include <span>

#include "analyzers/hprof/records.h"

namespace leakloop::heap {

struct JvmLayout {
  size_t reference_size = 4;
  size_t header_size = 12;
  size_t alignment = 8;
  // The size of an empty array of bytes, before alignment. Wider elements start at their own
  // multiple.
  size_t array_header_size = 16;
  bool fills_gaps =
      true;  // From JDK 15 on, a field may take a gap among those of the superclasses.

  size_t size_of(hprof::Type type) const { return hprof::size_of(type, reference_size); }

  // Where a class's fields end, if those of its superclass end at `start`.
  uint64_t end_of_fields(uint64_t start, std::span<const hprof::Type> fields) const;

  uint64_t start_of_elements(size_t element_size) const {
    return rounded_up(array_header_size, element_size);
  }
  uint64_t aligned(uint64_t size) const { return rounded_up(size, alignment); }

  // `unit` is a power of two.
  static uint64_t rounded_up(uint64_t size, uint64_t unit) {
    return (size + unit - 1) & ~(unit - 1);
  }
};

}  // namespace leakloop::heap
