#include "support/parallel.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace leakloop {
namespace {

std::atomic<unsigned> chosen_thread_count = 0;

}  // namespace

void set_thread_count(unsigned count) { chosen_thread_count = count; }

unsigned thread_count() {
  static const unsigned cores = std::max(1U, std::thread::hardware_concurrency());
  return chosen_thread_count == 0 ? cores : chosen_thread_count.load();
}

void parallel_for(size_t count, const std::function<void(size_t)>& task) {
  std::atomic<size_t> next = 0;
  std::mutex mutex;
  size_t failed_task = count;
  std::exception_ptr failure;
  const auto work = [&] {
    for (size_t index = next++; index < count; index = next++) {
      try {
        task(index);
      } catch (...) {
        next = count;
        const std::scoped_lock lock(mutex);
        if (index < failed_task) {
          failed_task = index;
          failure = std::current_exception();
        }
      }
    }
  };
  {
    std::vector<std::jthread> helpers;
    while (helpers.size() + 1 < std::min<size_t>(thread_count(), count)) helpers.emplace_back(work);
    work();
  }
  if (failure) std::rethrow_exception(failure);
}

void parallel_for_pieces(size_t count, size_t piece_size,
                         const std::function<void(size_t, size_t, size_t)>& task) {
  parallel_for(piece_count(count, piece_size), [&](size_t piece) {
    task(piece, piece * piece_size, std::min(count, (piece + 1) * piece_size));
  });
}

}  // namespace leakloop
