#pragma once

// What plain objects ask of the plan. Iterations are counted from the start of the target's series.

#include <span>
#include <vector>

#include "analyzers/verdict/heap_signs.h"
#include "analyzers/verdict/pin_record.h"

namespace leakloop::verdict {

class ObjectPlan {
 public:
  // `records` has the pins of loaders too.
  ObjectPlan(const Evidence& evidence, const Policy& policy, std::span<const PinRecord> records);

  // These three take a pin of plain objects.
  bool earns_iterations(const PinRecord& pin) const;
  bool is_worth_checking_its_limit(const PinFacts::Gains& gains) const;
  double next_look_at(const PinRecord& pin) const;

  // Whether growth that has no pin is worth iterations beyond the plan, and dumps after them.
  bool lacks_a_pin() const;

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
  int count_;
  int dump_count_;
  bool is_quick_;
  bool has_leak_;
};

}  // namespace leakloop::verdict
