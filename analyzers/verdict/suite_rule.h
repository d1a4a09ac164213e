#pragma once

// The rule for one pin of a test JVM. docs/tests.md has its table.

#include "analyzers/verdict/policy.h"

namespace leakloop::verdict {

Ruling rule_on_tests(const Pin& pin, const SuiteGrowth& growth, const Policy& policy);

inline bool convicts_tests(Ruling ruling) {
  return ruling == Ruling::kKeepsTests || ruling == Ruling::kGrows;
}

// What any holder may gain after a test class.
double bytes_allowed_for_a_class(const Policy& policy);

}  // namespace leakloop::verdict
