#include "analyzers/verdict/suite_plan.h"

#include <algorithm>

#include "analyzers/verdict/thresholds.h"

namespace leakloop::verdict {
namespace {

// The seconds let a short suite be followed class by class, and the share bounds a long one's cost.
struct Allowance {
  double seconds = 0;
  double share = 0;

  bool covers(double spent, const SuiteProgress& suite) const {
    return spent <= seconds + share * suite.test_seconds;
  }
};

constexpr Allowance kForSamples{1.5, 0.07};
constexpr Allowance kForDumps{1, 0.02};
constexpr Allowance kForDumpsAfterGrowth{2, 0.05};

// A heap that keeps rising is dumped whatever that costs, as it takes ever longer to rise by a
// half. So a JVM that dies of its leak has left enough dumps.
bool is_dump_due(const Evidence& evidence, const SuiteProgress& suite) {
  constexpr double kMostRise = 1.5;
  const TestSample& now = suite.samples.back();
  const int dumped = evidence.dumps.empty() ? 0 : evidence.dumps.back().iteration;
  const auto before = static_cast<double>(suite.samples.at(static_cast<size_t>(dumped)).heap_bytes);
  if (static_cast<double>(now.heap_bytes) > kMostRise * before) return true;
  // This dump will cost about as much as the one before.
  double spent = evidence.dumps.empty() ? 0 : evidence.dumps.back().cost_seconds;
  for (const DumpFindings& dump : evidence.dumps) spent += dump.cost_seconds;
  const bool has_grown = static_cast<double>(now.added_bytes) >= kBytesThatATestClassMayAdd;
  return now.added_bytes > 0 && (has_grown ? kForDumpsAfterGrowth : kForDumps).covers(spent, suite);
}

}  // namespace

// The first classes are measured one by one at any cost, so that the verdict on a short suite does
// not depend on how busy the machine is.
bool is_sample_due(const SuiteProgress& suite) {
  constexpr int kFirstClasses = 8;
  return suite.classes <= kFirstClasses || kForSamples.covers(suite.sampling_seconds, suite);
}

Step next_step_in_suite(const Evidence& evidence, const SuiteProgress& suite, bool is_one_of_many) {
  using enum Step::Kind;
  if (!evidence.obstacle.empty()) return {kDone};
  const int dumped = evidence.dumps.empty() ? 0 : evidence.dumps.back().iteration;
  const bool may_dump =
      dumped < evidence.last_iteration() && suite.classes > (is_one_of_many ? 1 : 0);
  if (may_dump && (suite.has_exited || is_dump_due(evidence, suite))) return {kDump};
  return {suite.has_exited ? kDone : kIterate};
}

}  // namespace leakloop::verdict
