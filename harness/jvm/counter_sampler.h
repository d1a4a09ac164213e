#pragma once

#include <optional>

#include "analyzers/model/sample.h"
#include "harness/jvm/perf_data.h"

namespace leakloop {

// Makes samples from counters alone. Metaspace is as of the last collection, the heap includes
// garbage, and no loaders are counted.
class CounterSampler {
 public:
  Sample next(const PerfData& counters);

 private:
  std::optional<std::pair<int64_t, int64_t>> loaded_and_unloaded_;
};

}  // namespace leakloop
