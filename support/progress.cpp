#include "support/progress.h"

#include <mutex>
#include <utility>

namespace leakloop {
namespace {

std::mutex mutex;
ProgressListener current_listener;

}  // namespace

void set_progress_listener(ProgressListener listener) {
  const std::scoped_lock lock(mutex);
  current_listener = std::move(listener);
}

void report_progress(std::string_view stage, size_t done, size_t total) {
  const std::unique_lock lock(mutex, std::try_to_lock);
  if (lock && current_listener && total > 0) {
    current_listener(stage, static_cast<double>(done) / static_cast<double>(total));
  }
}

}  // namespace leakloop
