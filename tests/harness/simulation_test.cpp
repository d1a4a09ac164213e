// The rule against random situations whose truth is known.

#include "tests/support/simulation.h"

#include <fmt/format.h>

#include "tests/support/sandbox.h"

namespace leakloop::test {
namespace {

void expect_right_verdicts(LeakKind kind, unsigned first_seed, int runs, size_t most_leaks_passed,
                           size_t most_inconclusive) {
  const Score score = simulate(kind, first_seed, runs);
  fmt::print("{}\n", score.summary());
  using Stories = std::vector<std::string>;
  EXPECT_EQ(score.healthy_convicted, Stories());
  EXPECT_EQ(score.wrongly_blamed, Stories());
  EXPECT_EQ(score.targets_lost, Stories());
  EXPECT_LE(score.leaks_passed.size(), most_leaks_passed)
      << testing::PrintToString(score.leaks_passed);
  // Giving no verdict must not be the way to avoid wrong ones, least of all where nothing hinders a
  // run.
  EXPECT_LE(score.inconclusive.size(), most_inconclusive);
  EXPECT_LE(score.by_hardship.at("no hardship").inconclusive, 1 + runs / 500);
}

TEST(Simulation, ThreeHundredSituationsGetTheRightVerdict) {
  expect_right_verdicts(LeakKind::kLoaders, 1, 300, 1, 12);
}

TEST(Simulation, ThreeHundredSituationsOfObjectsGetTheRightVerdict) {
  expect_right_verdicts(LeakKind::kObjects, 1, 300, 1, 12);
}

// The rule's numbers were chosen with other seeds than these.
TEST(SlowSimulation, TenThousandSituationsGetTheRightVerdict) {
  expect_right_verdicts(LeakKind::kLoaders, 7'000'000, 10'000, 5, 200);
}

TEST(SlowSimulation, TenThousandSituationsOfObjectsGetTheRightVerdict) {
  expect_right_verdicts(LeakKind::kObjects, 12'000'000, 10'000, 5, 200);
}

}  // namespace
}  // namespace leakloop::test
