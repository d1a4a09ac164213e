#include "support/parallel.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace leakloop {
namespace {

std::atomic<unsigned> chosen_thread_count = 0;

// Threads that wait for work between calls. A new thread often starts on its maker's core and waits
// there for milliseconds, which is longer than many calls take.
class Helpers {
 public:
  // Runs `work` on this thread, and on up to `most` others that come free before it ends here.
  void share(const std::function<void()>& work, size_t most) {
    Offer offer{work, most};
    std::unique_lock lock(mutex_);
    while (threads_.size() < most)
      threads_.emplace_back([this](const std::stop_token& stop) { serve(stop); });
    // Waiting lets a new thread start at once, and this one then wakes on a core that is free.
    changed_.wait(lock, [&] { return started_ == threads_.size(); });
    offers_.push_back(&offer);
    lock.unlock();
    changed_.notify_all();
    work();
    lock.lock();
    std::erase(offers_, &offer);
    // A task that still runs may share work of its own, and this thread is free to take part.
    while (offer.running > 0) {
      changed_.wait(lock, [&] { return offer.running == 0 || !offers_.empty(); });
      if (offer.running > 0) take_newest_offer(lock);
    }
  }

 private:
  struct Offer {
    const std::function<void()>& work;
    size_t free_places = 0;
    size_t running = 0;  // On other threads than the one that offers it.
  };

  void serve(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    ++started_;
    changed_.notify_all();
    while (changed_.wait(lock, stop, [&] { return !offers_.empty(); })) take_newest_offer(lock);
  }

  void take_newest_offer(std::unique_lock<std::mutex>& lock) {
    Offer& offer = *offers_.back();
    if (--offer.free_places == 0) offers_.pop_back();
    ++offer.running;
    lock.unlock();
    offer.work();
    lock.lock();
    if (--offer.running == 0) changed_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<Offer*> offers_;  // Those with a free place.
  size_t started_ = 0;
  std::vector<std::jthread> threads_;
};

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
  if (const size_t threads = std::min<size_t>(thread_count(), count); threads > 1) {
    static Helpers helpers;
    helpers.share(work, threads - 1);
  } else {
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
