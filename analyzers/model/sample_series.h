#pragma once

#include <cstddef>
#include <vector>

#include "analyzers/model/sample.h"

namespace leakloop {

// The samples of one target, in a fixed amount of memory. A long run keeps ever fewer of them,
// evenly spaced, and always the first and the latest. The journal on disk has them all.
class SampleSeries {
 public:
  static constexpr size_t kMostKept = 1024;

  void add(Sample sample);

  const std::vector<Sample>& kept() const { return kept_; }
  bool empty() const { return kept_.empty(); }

  // The number of iterations from one kept sample to the next.
  int stride() const { return stride_; }

  // The first kept sample from that iteration on, or else the latest.
  const Sample& from(int iteration) const;

 private:
  std::vector<Sample> kept_;
  int added_ = 0;
  int stride_ = 1;
};

}  // namespace leakloop
