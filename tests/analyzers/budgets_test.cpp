// Growth that is no loader leak, on the fake JVM.

#include <algorithm>
#include <functional>

#include "tests/support/holders.h"
#include "tests/support/looping.h"

namespace leakloop::test {
namespace {

class Budgets : public Looping {
 protected:
  std::string_view verdict_with(const std::string& resource, double budget,
                                int64_t Sample::* measure, const std::function<int64_t(int)>& value,
                                int iterations = 30) {
    jvm_ = {};
    policy_.iterations = iterations;
    if (budget >= 0) policy_.budgets[resource] = budget;
    jvm_.adjust_sample = [&](Sample& sample) { sample.*measure = value(sample.iteration); };
    return verdict_on({});
  }

  static constexpr double kNoBudget = -1;
  static constexpr int64_t kMiB = 1 << 20;
};

TEST_F(Budgets, TurnSteadyGrowthFromANoteIntoALeak) {
  const auto steady = [](int i) { return int64_t{300'000} * i; };
  EXPECT_EQ(verdict_with("heap", kNoBudget, &Sample::heap_used, steady), "pass");
  EXPECT_EQ(note_kinds(result_), "heap-growth");
  EXPECT_EQ(verdict_with("heap", 300'000, &Sample::heap_used, steady), "pass");
  EXPECT_EQ(verdict_with("heap", 299'999, &Sample::heap_used, steady), "leak");
  EXPECT_CONTAINS(reason(), "assert.heap");
}

TEST_F(Budgets, AreNotBrokenByOneStepAtAnyTime) {
  for (int step = 1; step <= 30; ++step) {
    const auto stepped = [=](int i) { return 20'000 * i + (i >= step ? 10 * kMiB : 0); };
    EXPECT_EQ(verdict_with("metaspace", 256 << 10, &Sample::metaspace_used, stepped), "pass")
        << step;
  }
}

TEST_F(Budgets, AreBrokenByGrowthThatStartsLateOrComesInBursts) {
  for (int start = 1; start <= 17; ++start) {
    const auto late = [=](int i) { return int64_t{300'000} * std::max(0, i - start); };
    EXPECT_EQ(verdict_with("heap", 256 << 10, &Sample::heap_used, late), "leak") << start;
  }
  EXPECT_EQ(
      verdict_with("heap", 256 << 10, &Sample::heap_used, [](int i) { return 2 * kMiB * (i / 5); }),
      "leak");
}

TEST_F(Budgets, AreNotBrokenByACacheThatSwellsAndShrinks) {
  for (int period = 2; period <= 9; ++period) {
    EXPECT_EQ(
        verdict_with("heap", 1000, &Sample::heap_used, [=](int i) { return kMiB * (i % period); }),
        "pass")
        << period;
  }
}

TEST_F(Budgets, CoverThreadsAndDescriptors) {
  const auto five_each = [](int i) { return 20 + 5 * i; };
  EXPECT_EQ(verdict_with("threads", kNoBudget, &Sample::threads, five_each), "pass");
  EXPECT_EQ(note_kinds(result_), "thread-growth");
  EXPECT_CONTAINS(first_note(), "rises by 5 an iteration");
  EXPECT_EQ(verdict_with("descriptors", kNoBudget, &Sample::descriptors, five_each), "pass");
  EXPECT_EQ(note_kinds(result_), "descriptor-growth");
  EXPECT_EQ(verdict_with("threads", 0.1, &Sample::threads, [](int i) { return i / 3; }), "leak");
  EXPECT_EQ(verdict_with("threads", 0, &Sample::threads, [](int i) { return std::min(i, 8); }),
            "pass");
  EXPECT_EQ(note_kinds(result_), "");
}

TEST_F(Budgets, HoldPerIterationWhenOnlySomeSamplesAreKept) {
  const auto steady = [](int i) { return int64_t{1000} * i; };
  EXPECT_EQ(verdict_with("heap", 1010, &Sample::heap_used, steady, 3000), "pass");
  EXPECT_EQ(verdict_with("heap", 990, &Sample::heap_used, steady, 3000), "leak");
  EXPECT_LE(evidence().samples.kept().size(), SampleSeries::kMostKept + 1);
}

TEST_F(Budgets, NeedEnoughSamples) {
  EXPECT_EQ(verdict_with(
                "heap", 0, &Sample::heap_used, [](int i) { return kMiB * i; }, 8),
            "inconclusive");
  EXPECT_EQ(
      verdict_with("heap", 0, &Sample::heap_used, [](int i) { return kMiB * i; }, 10), "leak");
}

TEST_F(Budgets, HaveTheTrueSlopeWhateverFailedIterationsDid) {
  for (const bool failures_leak : {false, true}) {
    for (const int budget : {99'000, 101'000}) {
      jvm_ = {};
      jvm_.settings.max_failures = 3;
      jvm_.failing_commands = {20, 22, 24};
      policy_.budgets["heap"] = budget;
      int64_t heap = 0;
      jvm_.adjust_sample = [&](Sample& sample) {
        if (failures_leak || !jvm_.failing_commands.contains(sample.iteration)) heap += 100'000;
        sample.heap_used = heap;
      };
      EXPECT_EQ(verdict_on({}), budget < 100'000 ? "leak" : "pass") << failures_leak;
    }
  }
}

TEST_F(Budgets, ThatAreClearlyBrokenOutweighALaterFailure) {
  for (const int budget : {10'000, 90'000}) {
    jvm_ = {};
    jvm_.dies_at = 15;
    policy_.budgets["heap"] = budget;
    jvm_.adjust_sample = [](Sample& sample) {
      sample.heap_used = int64_t{100'000} * sample.iteration;
    };
    EXPECT_EQ(verdict_on({}), budget == 10'000 ? "leak" : "failed");
    EXPECT_CONTAINS(reason(), "The target died.");
  }
}

TEST_F(Looping, AnAcceptedLeakExplainsOnlyItsOwnShareOfTheHeap) {
  for (const int64_t other_growth : {0, 1 << 20}) {
    jvm_ = {};
    policy_.known = {{"v1:leak", "accepted"}};
    jvm_.adjust_sample = [&](Sample& sample) {
      sample.heap_used = (FakeJvm::kLoaderBytes + other_growth) * sample.iteration;
    };
    EXPECT_EQ(verdict_on({holders::leak_of_one_in(1)}), "pass");
    EXPECT_EQ(note_kinds(result_), other_growth > 0 ? "heap-growth known-leak" : "known-leak");
  }
}

TEST_F(Looping, ClassesThatMultiplyInOneLoaderAreANote) {
  jvm_.adjust_sample = [](Sample& sample) {
    sample.families[FakeJvm::kType].classes = int64_t{50} * sample.iteration;
  };
  EXPECT_EQ(verdict_on({}), "pass");
  EXPECT_EQ(note_kinds(result_), "class-growth");
}

}  // namespace
}  // namespace leakloop::test
