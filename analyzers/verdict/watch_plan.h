#pragma once

// The plan of `watch`. Something else drives its JVM, so no doubt can earn more iterations, and the
// user has said when a dump is welcome.

#include <optional>

#include "analyzers/verdict/planner.h"

namespace leakloop::verdict {

struct WatchPlan {
  double interval = 10;
  std::optional<int64_t> dump_at_metaspace;
  std::optional<int64_t> dump_at_heap;

  // It dumps once a size is reached, and then again at the end.
  Step operator()(const Evidence& evidence, const Policy& policy) const;
};

}  // namespace leakloop::verdict
