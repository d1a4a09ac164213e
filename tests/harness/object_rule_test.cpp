// The rule and the plan for plain objects, on made-up JVMs.

#include <bit>

#include "tests/support/holders.h"
#include "tests/support/piles.h"
#include "tests/support/sandbox.h"

namespace leakloop::test {
namespace {

class TheRuleForObjects : public testing::Test {
 protected:
  TheRuleForObjects() { jvm_.seconds_an_iteration = 0.05; }

  std::string_view verdict_on(std::vector<FakePile> piles) {
    jvm_.piles = std::move(piles);
    result_ = jvm_.run();
    return name_of(result_.verdict);
  }

  FakeJvm jvm_;
  verdict::Judgement result_;
};

TEST_F(TheRuleForObjects, ALeakThatNothingEmptiesIsShownAt8AndConvictedWithinThePlan) {
  jvm_.serve();
  EXPECT_EQ(verdict_on({{"leak", piles::steadily(1), holders::kNeverEmptied, 16}}), "leak");
  EXPECT_EQ(jvm_.first_finding, 8);
  EXPECT_EQ(jvm_.iteration, 30);
  EXPECT_LT(jvm_.clock, 2);
}

TEST_F(TheRuleForObjects, AHeapThatLevelsOffInTheWarmUpNeedsNoDump) {
  jvm_.serve();
  EXPECT_EQ(verdict_on({{"cache", piles::up_to(60, 20)}}), "pass");
  EXPECT_EQ(jvm_.dumps, std::vector<int>());
}

TEST_F(TheRuleForObjects, OneLateGainEarnsAStretchAndThenPasses) {
  jvm_.serve();
  EXPECT_EQ(verdict_on({{"once", piles::now_and_then(1, 1000, 990)}}), "pass");
  EXPECT_EQ(jvm_.dumps, (std::vector{10, 13, 30, 60}));
}

TEST_F(TheRuleForObjects, EntriesThatWereUnderWayAtTheFirstDumpHideNoLeak) {
  jvm_.serve();
  const auto step = [](FakeJvm& jvm, int64_t /*held*/) {
    return jvm.iteration % 2 + (jvm.iteration == 5 ? 3 : 0) - (jvm.iteration == 6 ? 3 : 0);
  };
  EXPECT_EQ(verdict_on({{"leak", step, holders::kKeyed}}), "leak");
}

TEST_F(TheRuleForObjects, ALoopThatBuildsMayKeepUpToAMebibyteAndGetsANote) {
  EXPECT_EQ(verdict_on({{"kept", piles::steadily(1), holders::kNeverEmptied, 200 << 10}}), "pass");
  EXPECT_EQ(note_kinds(result_), "heap-growth");
  EXPECT_EQ(jvm_.dumps, (std::vector{15, 30}));
  jvm_ = {};
  EXPECT_EQ(verdict_on({{"kept", piles::steadily(1), holders::kNeverEmptied, 1100 << 10}}), "leak");
}

TEST_F(TheRuleForObjects, PinsThatEachKeepABudgetMayBreakItTogether) {
  const FakePile pile{"a", piles::steadily(6), holders::kNeverEmptied, 1000};
  FakePile other = pile;
  other.field = "b";
  for (const bool has_both : {false, true}) {
    jvm_ = {};
    jvm_.serve();
    jvm_.settings.policy.budgets["heap"] = 10'000;
    EXPECT_EQ(verdict_on(has_both ? std::vector{pile, other} : std::vector{pile}),
              has_both ? "leak" : "pass");
  }
  EXPECT_EQ(blamed_fields(result_), "a b");
}

TEST_F(TheRuleForObjects, ABatchPassesWhateverItsPeriodDoesToTheDumps) {
  for (int period = 2; period <= 200; ++period) {
    jvm_ = {};
    jvm_.serve();
    jvm_.seconds_an_iteration = 0.05;
    EXPECT_EQ(verdict_on({{"batch", piles::flushed_every(period, 20)}}), "pass") << period;
  }
}

TEST_F(TheRuleForObjects, AnArrayThatDoublesIsALeakWhereverItsStepsFall) {
  for (int start = 0; start < 8000; start += 250) {
    const auto doubling = [=](FakeJvm& jvm, int64_t held) {
      return static_cast<int64_t>(
                 std::bit_ceil(static_cast<unsigned>(start + 1000 * jvm.iteration))) -
             held;
    };
    jvm_ = {};
    jvm_.serve();
    jvm_.seconds_an_iteration = 0.05;
    EXPECT_EQ(verdict_on({{"leak", doubling, {}, 4}}), "leak") << start;
  }
}

TEST_F(TheRuleForObjects, ALeakThatWasFasterAtFirstIsNoTableThatFills) {
  jvm_.serve();
  const auto settling = [](FakeJvm& jvm, int64_t /*held*/) {
    return 88 + 3000 / (jvm.iteration + 15) + jvm.draw(5);
  };
  EXPECT_EQ(verdict_on({{"leak", settling, holders::kKeyed}}), "leak");
  for (const int keys : {30'000, 100'000}) {
    jvm_ = {};
    jvm_.serve();
    EXPECT_NE(verdict_on({{"table", piles::keys_at_random(keys, 100), holders::kKeyed}}), "leak");
  }
}

TEST_F(TheRuleForObjects, GrowthThatNoDumpMayLookAtNeverPasses) {
  jvm_.serve();
  jvm_.settings.policy.dump_when = verdict::DumpWhen::kNever;
  EXPECT_EQ(verdict_on({{"leak", piles::steadily(20)}}), "inconclusive");
}

TEST_F(TheRuleForObjects, AFullDiskCostsOnlyTheNoteOnWhatABuildMayKeep) {
  jvm_.can_dump = false;
  EXPECT_EQ(verdict_on({{"kept", piles::steadily(1), {}, 200 << 10}}), "pass");
  jvm_ = {};
  jvm_.can_dump = false;
  EXPECT_EQ(verdict_on({{"kept", piles::steadily(1), {}, 2 << 20}}), "inconclusive");
}

TEST_F(TheRuleForObjects, ALeakIsConvictedBeforeItFillsTheHeap) {
  jvm_.serve();
  jvm_.caps.heap = 100 << 20;
  EXPECT_EQ(verdict_on({{"leak", piles::steadily(5), holders::kKeyed, 1 << 20}}), "leak");
  EXPECT_LT(jvm_.iteration, 15);
}

}  // namespace
}  // namespace leakloop::test
