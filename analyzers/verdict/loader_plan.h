#pragma once

// What pins of loaders ask of the plan.

#include "analyzers/verdict/pin_plan.h"

namespace leakloop::verdict {

class LoaderPlan : public PinPlan {
 public:
  LoaderPlan(const Evidence& evidence, const Policy& policy, const RunSoFar& run)
      : evidence_(evidence), policy_(policy), run_(run) {}

  bool earns_iterations(const PinRecord& pin) const override;
  double next_look_at(const PinRecord& pin) const override;
  std::optional<double> birth_of_oldest(const PinRecord& pin) const override;
  bool is_worth_checking_its_limit(const PinRecord& /*pin*/) const override { return true; }
  bool is_large(const PinRecord& /*pin*/) const override { return true; }

 private:
  const Evidence& evidence_;
  const Policy& policy_;
  RunSoFar run_;
};

}  // namespace leakloop::verdict
