#include "analyzers/verdict/watch_plan.h"

#include <algorithm>

#include "analyzers/verdict/thresholds.h"

namespace leakloop::verdict {

Step WatchPlan::operator()(const Evidence& evidence, const Policy& policy) const {
  using enum Step::Kind;
  if (!evidence.obstacle.empty() || evidence.failure || evidence.samples.empty()) return {kDone};
  const Sample& sample = evidence.last_sample();
  if (evidence.shortage) {
    const bool lacks_last_dump =
        !evidence.dumps.empty() && evidence.dumps.back().iteration < sample.iteration;
    return {lacks_last_dump ? kDump : kDone};
  }
  const bool is_large = sample.metaspace_used >= dump_at_metaspace.value_or(INT64_MAX) ||
                        sample.heap_used >= dump_at_heap.value_or(INT64_MAX);
  if (is_large && evidence.dumps.empty()) return {kDump};
  // Plain objects show their growth only over several dumps, which come ever further apart.
  if (!evidence.dumps.empty()) {
    const int last = evidence.dumps.back().iteration;
    if (sample.iteration - last >= std::max(kLeastJudged, last - evidence.dumps.front().iteration))
      return {kDump};
  }
  const double next = sample.seconds + interval;
  return {sample.iteration >= policy.iterations || next > policy.duration.value_or(next)
              ? kCutShort
              : kIterate};
}

}  // namespace leakloop::verdict
