// The rule against random situations whose truth is known.

#include "tests/support/simulation.h"

#include <fmt/format.h>

#include "tests/support/sandbox.h"

namespace leakloop::test {
namespace {

void expect_right_verdicts(int runs, size_t most_leaks_passed) {
  const Tally tally = simulate(1, runs);
  fmt::print("{}\n", tally.summary());
  using Stories = std::vector<std::string>;
  EXPECT_EQ(tally.healthy_convicted, Stories());
  EXPECT_EQ(tally.wrongly_blamed, Stories());
  EXPECT_LE(tally.leaks_passed.size(), most_leaks_passed)
      << testing::PrintToString(tally.leaks_passed);
  // Giving no verdict must not be the way to avoid wrong ones.
  EXPECT_LE(tally.healthy_inconclusive + tally.leaking_inconclusive, 1 + runs / 500);
}

TEST(Simulation, ThreeHundredSituationsGetTheRightVerdict) { expect_right_verdicts(300, 0); }

TEST(SlowSimulation, TenThousandSituationsGetTheRightVerdict) { expect_right_verdicts(10'000, 5); }

}  // namespace
}  // namespace leakloop::test
