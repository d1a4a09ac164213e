#pragma once

// What plain objects ask of the plan.

#include <span>
#include <vector>

#include "analyzers/verdict/heap_signs.h"
#include "analyzers/verdict/pin_plan.h"

namespace leakloop::verdict {

class ObjectPlan : public PinPlan {
 public:
  // `records` has the pins of loaders too.
  ObjectPlan(const Evidence& evidence, const Policy& policy, const RunSoFar& run,
             std::span<const PinRecord> records);

  bool earns_iterations(const PinRecord& pin) const override;
  double next_look_at(const PinRecord& pin) const override;
  std::optional<double> birth_of_oldest(const PinRecord& pin) const override;
  bool is_worth_checking_its_limit(const PinRecord& pin) const override;
  bool is_large(const PinRecord& pin) const override;

  // Whether growth that has no pin is worth iterations beyond the plan, and dumps after them.
  bool lacks_a_pin() const { return lacks_a_pin_; }

  // Whether the process's own memory is worth such iterations.
  bool may_be_compiling() const;

  // `is_on_schedule` says that the run has come to its next dump, or is about to run out of memory.
  bool dump_is_due(bool loaders_survive, bool is_on_schedule) const;

 private:
  bool grows_without_holder() const;
  bool lacks_comparison() const;

  const Evidence& evidence_;
  const Policy& policy_;
  std::span<const PinRecord> records_;
  Suspicion suspicion_;
  std::vector<const DumpFindings*> dumps_;
  RunSoFar run_;
  bool lacks_a_pin_;
};

}  // namespace leakloop::verdict
