#pragma once

// The third step of a verdict: from the facts that the rule still lacks to the next step of the
// run.

#include <cstdint>

#include "analyzers/verdict/evidence.h"
#include "analyzers/verdict/policy.h"

namespace leakloop::verdict {

// What a run must do next to get its evidence.
struct Step {
  // Where targets ask for different steps, the one that comes first here is taken.
  enum class Kind : uint8_t {
    kDump,
    kStop,      // A leak is proven, and the scenario wants no more.
    kCutShort,  // Time or memory is used up. No target may iterate again.
    kIterate,
    kPause,
    kDone,
  };

  Kind kind = Kind::kDone;
  double seconds = 0;                   // Of a pause.
  Shortage shortage = Shortage::kTime;  // That cuts the run short.
  bool is_only_for_objects = false;     // Of a dump. Budgets and loaders can be judged without it.
};

Step next_step(const Evidence& evidence, const Policy& policy);

}  // namespace leakloop::verdict
