#pragma once

#include <cstddef>
#include <functional>

namespace leakloop {

// For the whole process. Zero, the default, means one thread a core.
void set_thread_count(unsigned count);
unsigned thread_count();

// Calls `task(i)` for each i below `count`. If tasks throw, the lowest one's error is rethrown,
// so that the outcome does not depend on the number of threads.
void parallel_for(size_t count, const std::function<void(size_t)>& task);

// Cuts [0, count) into pieces of `piece_size`, and calls `task(piece, begin, end)` for each.
void parallel_for_pieces(size_t count, size_t piece_size,
                         const std::function<void(size_t, size_t, size_t)>& task);

// Runs two tasks at once, or one after the other if there is only one thread.
inline void side_by_side(const std::function<void()>& first, const std::function<void()>& second) {
  parallel_for(2, [&](size_t task) { (task == 0 ? first : second)(); });
}

constexpr size_t piece_count(size_t count, size_t piece_size) {
  return (count + piece_size - 1) / piece_size;
}

}  // namespace leakloop
