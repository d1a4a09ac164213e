#pragma once

// What the planner asks of a pin where the answer differs between loaders and plain objects.
// Iterations are counted from the start of the target's series.

#include <algorithm>
#include <optional>
#include <span>

#include "analyzers/verdict/pin_record.h"
#include "analyzers/verdict/thresholds.h"

namespace leakloop::verdict {

struct RunSoFar {
  RunSoFar(const Evidence& evidence, std::span<const PinRecord> records)
      : count(evidence.iterations()),
        dump_count(evidence.dumps.empty() ? 0 : evidence.dumps.back().iteration - evidence.origin),
        is_quick(evidence.seconds_per_iteration() <= kCheapIterationSeconds),
        has_leak(std::ranges::any_of(records, &PinRecord::is_leak)) {}

  int count;
  int dump_count;  // The count at the last dump; zero if there is none.
  bool is_quick;
  bool has_leak;
};

class PinPlan {
 public:
  virtual ~PinPlan() = default;

  // Whether a pin that must gain more, or is in doubt, is worth iterations beyond the plan. Once a
  // leak is proven, only cheap ones are.
  virtual bool earns_iterations(const PinRecord& pin) const = 0;

  // The count at which a small growing pin is looked at again, since each look is a chance to catch
  // a pool letting go. It is infinite for any other pin.
  virtual double next_look_at(const PinRecord& pin) const = 0;

  // Of the oldest in the pin's last sighting that may still be there; nothing if all have gone.
  virtual std::optional<double> birth_of_oldest(const PinRecord& pin) const = 0;

  virtual bool is_worth_checking_its_limit(const PinRecord& pin) const = 0;

  // Whether the pin may be to blame if memory runs short.
  virtual bool is_large(const PinRecord& pin) const = 0;
};

}  // namespace leakloop::verdict
