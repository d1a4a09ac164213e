#include "harness/jvm/allocation_meter.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "harness/os/waiting.h"

namespace leakloop {

void AllocationMeter::read(Sample& sample) {
  seconds_ = 0;
  if (!is_running_) return;
  sample.allocated = std::max<int64_t>(0, weigh_() - bytes_);
  seconds_ = monotonic_seconds() - started_;
  sample.allocated_when_idle = std::llround(std::ranges::max(idle_rates_) * seconds_);
  ++readings_;
}

void AllocationMeter::restart_after_collection() {
  if (!is_running_) return;
  bytes_ = weigh_();
  started_ = monotonic_seconds();
}

void AllocationMeter::restart(int64_t bytes) {
  constexpr double kLongestRest = 3;
  bytes_ = bytes;
  started_ = monotonic_seconds();
  is_running_ = true;
  if (seconds_ == 0 || !std::has_single_bit(readings_)) return;
  pause_for(std::min(seconds_, kLongestRest));
  bytes_ = weigh_();
  const double now = monotonic_seconds();
  idle_rates_ = {idle_rates_.back(), static_cast<double>(bytes_ - bytes) / (now - started_)};
  started_ = now;
}

}  // namespace leakloop
