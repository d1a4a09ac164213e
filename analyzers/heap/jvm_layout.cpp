#include "analyzers/heap/jvm_layout.h"

#include <array>

namespace leakloop::heap {

// Before JDK 15, each class has a block of its own, whose ends are aligned like a reference. The
// block holds the primitives from the widest down, and then the references. Only a gap before the
// first long or double is filled: with an int, else with shorts and bytes, else with a reference.
uint64_t JvmLayout::end_of_fields(uint64_t start, std::span<const hprof::Type> fields) const {
  std::array<uint64_t, 9> primitives{};  // Their number, by size.
  uint64_t references = 0;
  uint64_t total = 0;
  for (const hprof::Type type : fields) {
    ++(type == hprof::Type::kObject ? references : primitives.at(size_of(type)));
    total += size_of(type);
  }
  if (fills_gaps) return start + total;

  uint64_t end = start;
  if (primitives[8] > 0 && start % 8 != 0) {
    uint64_t gap = 4;
    for (const size_t size : {4, 2, 1}) {
      for (; gap >= size && primitives.at(size) > 0; gap -= size) --primitives.at(size);
    }
    if (gap == 4 && references > 0) --references;
    end += 4;
  }
  for (const size_t size : {8, 4, 2, 1}) end += size * primitives.at(size);
  return rounded_up(end, reference_size) + references * reference_size;
}

}  // namespace leakloop::heap
