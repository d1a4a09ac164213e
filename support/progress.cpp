#include "support/progress.h"

#include <mutex>
#include <utility>

namespace leakloop {
namespace {

std::mutex mutex;
ProgressListener current_listener;
std::pair<std::string_view, double> latest{"reading", 0};

}  // namespace

void set_progress_listener(ProgressListener listener) {
  const std::scoped_lock lock(mutex);
  current_listener = std::move(listener);
}

void report_progress(std::string_view stage, size_t done, size_t total) {
  const std::unique_lock lock(mutex, std::try_to_lock);
  if (!lock || total == 0) return;
  latest = {stage, static_cast<double>(done) / static_cast<double>(total)};
  if (current_listener) current_listener(latest.first, latest.second);
}

std::pair<std::string_view, double> latest_progress() {
  const std::scoped_lock lock(mutex);
  return latest;
}

}  // namespace leakloop
