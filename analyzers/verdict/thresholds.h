#pragma once

// Every number of the rule for loaders, with its reason. docs/verdict.md uses the same names.

#include <algorithm>
#include <cstdint>

#include "analyzers/verdict/policy.h"

namespace leakloop::verdict {

// Hosts often keep the generation before the current one, and a finalizer costs another
// collection. A loader that goes within this many iterations is no reason for a dump.
constexpr int kSoonIterations = 2;

// A loader in use and its predecessor are two generations, so growth starts at three.
constexpr int kLeastGenerations = 3;

// By then a leak of every generation holds enough of them to be shown.
constexpr int kFirstDumpAfterWarmup = 5;

// A pass needs this many generations, or else iterations that kept the target busy.
constexpr int kLeastJudged = 5;

// A pool or a set of tenants of up to this size can look like a leak for a while by chance. A pin
// that holds no more must show more: see is_beyond_chance in pin_record.cpp.
constexpr int kPoolSize = 25;

// A run that can go no further convicts a small pin from this many generations on.
constexpr int kLeastGenerationsAtTheEnd = 9;

// A leak may lose loaders, as when some of its threads end. From one dump to one half again as
// late it keeps this share of them, and grows by this factor, where a full cache does neither.
constexpr double kLeastKeptShare = 2.0 / 3;
constexpr double kLeastGrowthFactor = 1.25;

// A leak gains half of its generations in the newer half of its life. A cache that is filling up
// gains ever fewer, and falls below this share.
constexpr double kLeastNewerShare = 0.25;

// While loaders age, open ones are looped up to this many times the plan, so that a cache for
// reuse can show its bound.
constexpr int kMostPlans = 8;

// Extra iterations are granted in stretches of the plan's length, but of no more than this.
constexpr int kLongestStretch = 30;

// A small pin is a leak once it has let nothing go for this many stretches.
constexpr int kStretchesToConvict = 3;

// The rule is built to find leaks of one generation in this many, or more frequent ones.
constexpr int kRarestLeak = 12;

// A pin that has gained nothing for this many stretches is not even such a leak.
constexpr int kStretchesToClear = 4;

// A leak that strikes at random pauses for this many times its usual gap less than once in fifty.
constexpr int kLongestUsualGaps = 8;

// An iteration of up to this many seconds is cheap, so any doubt is worth more of them.
constexpr double kCheapIterationSeconds = 1;

// While it waits, the run iterates this often. A daemon's threads end after an idle minute, and
// would take a real leak with them.
constexpr double kSlowPaceSeconds = 15;

// During a pause, loaders are counted this often, to tell how long they were held.
constexpr double kRecountSeconds = 5;

inline int stretch_of(const Policy& policy) { return std::min(policy.iterations, kLongestStretch); }

inline int64_t most_iterations_of(const Policy& policy) {
  return int64_t{kMostPlans} * policy.iterations;
}

// Whoever allows a pin more closed loaders has a larger pool.
inline int pool_size_of(const Policy& policy) { return std::max(kPoolSize, policy.max_held); }

}  // namespace leakloop::verdict
