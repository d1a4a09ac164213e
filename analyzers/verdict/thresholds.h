#pragma once

// Every number of the rule and of the plan, with its reason. docs/verdict.md uses the same names.

#include <algorithm>
#include <cstdint>

#include "analyzers/verdict/policy.h"

namespace leakloop::verdict {

// These are the rule's.

// A loader in use and its predecessor are two generations, so growth starts at three.
constexpr int kLeastGenerations = 3;

// A pool or a set of tenants of up to this size can look like a leak for a while by chance.
constexpr int kPoolSize = 25;

// A leak may lose loaders, as when some of its threads end. It is then compared with a dump from
// this share of the run: it keeps the same share of those loaders, and a cache does not.
constexpr double kTwoThirds = 2.0 / 3;

// Over that time it also grows by this factor, and a full cache does not.
constexpr double kLeastGrowthFactor = 1.25;

// A leak gains half of its generations in the newer half of its life. A cache that is filling up
// gains ever fewer, and falls below this share.
constexpr double kLeastNewerShare = 1.0 / 3;

// A pause of up to this many times a pin's longest gap is in keeping with its rhythm.
constexpr int kLongestPause = 2;

// Extra iterations are counted in stretches of the plan's length, but of no more than this.
constexpr int kLongestStretch = 30;

// After this many stretches, a small pin that has let nothing go is no pool, and one that has
// gained nothing is no rare leak.
constexpr int kStretchesToBeSure = 3;

// A leak that strikes at random seldom pauses for this many times its usual gap.
constexpr int kLongestUsualGaps = 8;

// While loaders age, they are looped up to this many times the plan, so that a cache for reuse can
// show its bound.
constexpr int kMostPlans = 8;

// An iteration of up to this many seconds is cheap, so any doubt is worth more of them.
constexpr double kCheapIterationSeconds = 1;

// A time to live of up to an hour lets a working day's loaders go. A longer one is only as good as
// the memory that the holder needs meanwhile.
constexpr double kLongestTimeToLive = 3600;

// A holder may drop its entries late, when it is next used or swept. Past this many times its time
// to live, it has none.
constexpr double kLatestExpiry = 2;

// These are the rule's for plain objects.

// Real daemons keep a little for each build, up to some hundreds of KiB.
constexpr double kBytesThatABuildMayKeep = 1 << 20;

// A pass rules out one object in this many iterations.
constexpr int kRarestLeakOfObjects = kLongestStretch / kLeastGenerations;

// A fall in a rate is no chance if it is this many standard deviations.
constexpr double kDeviations = 3;

// A holder that gains less than this share of its earlier rate may be running out of new keys.
constexpr double kLeastShareOfPace = 0.95;

// So many keys that are drawn from a set of some hundreds are all but sure to repeat.
constexpr int kDrawsThatWouldRepeat = 200;

// These are the rule's for test suites.

// A fixture may be made in one class and completed in another, so growth starts at three.
constexpr int kLeastSteps = 3;

// No two test classes are alike, so each one adds to the tables that libraries keep of classes,
// loggers and names. Those end with the program's code, and gain up to this for a class.
constexpr double kBytesThatATestClassMayAdd = 256 << 10;

// The same for a holder whose every addition is a new entry, such as a list of constants.
constexpr double kBytesThatATestClassMayAppend = 16 << 10;

// One finished test is no growth, and may have made a fixture. It is a leak only from this size.
constexpr int64_t kBytesOfAHeavyTest = 1 << 20;

// These are the plan's.

// Growth of less than this for each iteration is worth no note, and in a loop that builds no dump.
constexpr double kBytesWorthANote = 8 << 10;

// An iteration has reached its target if that allocated twice what it does when idle, and this
// much more.
constexpr int64_t kBytesOfWork = 128;

// Hosts often keep the generation before the current one, and a finalizer costs another
// collection. A loader that goes within this many iterations is no reason for a dump.
constexpr int kSoonIterations = 2;

// This many iterations after the warm-up can show a leak of every generation. So the first dump
// comes then, and no fewer can pass.
constexpr int kLeastJudged = 5;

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
