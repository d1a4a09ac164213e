#include "analyzers/model/sample_series.h"

#include <algorithm>
#include <utility>

namespace leakloop {

void SampleSeries::add(Sample sample) {
  const bool latest_is_off_stride = added_ > 0 && (added_ - 1) % stride_ != 0;
  if (latest_is_off_stride) kept_.pop_back();
  if (kept_.size() == kMostKept && added_ % stride_ == 0) {
    for (size_t index = 2; index < kept_.size(); index += 2) {
      kept_[index / 2] = std::move(kept_[index]);
    }
    kept_.resize(kMostKept / 2);
    stride_ *= 2;
  }
  kept_.push_back(std::move(sample));
  ++added_;
}

const Sample& SampleSeries::from(int iteration) const {
  const auto found = std::ranges::lower_bound(kept_, iteration, {}, &Sample::iteration);
  return found == kept_.end() ? kept_.back() : *found;
}

}  // namespace leakloop
