#pragma once

// After the verdict, a few more iterations let the witness see where the leaked objects are made.

#include <span>

#include "harness/loop/loop.h"
#include "harness/target/jvm_target.h"

namespace leakloop {

struct Defendant {
  JvmTarget* target = nullptr;
  verdict::Evidence* evidence = nullptr;
};

// Gives the pins of each target's leaks the sites and the stacks that were seen, and changes
// nothing else of its evidence. Whatever goes wrong, it only leaves them with fewer.
void hear_witnesses(std::span<const Defendant> all, Workload& workload, LoopListener& listener,
                    const verdict::Policy& policy, int iteration);

}  // namespace leakloop
