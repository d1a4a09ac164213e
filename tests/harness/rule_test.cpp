// What a holder's limit and a run's early end mean for the verdict, on made-up JVMs.

#include <fmt/format.h>

#include "reports/fact_wording.h"
#include "support/text.h"
#include "tests/support/holders.h"
#include "tests/support/looping.h"

namespace leakloop::test {
namespace {

using namespace holders;

class TheRule : public Looping {
 protected:
  void start_over(double seconds_an_iteration) {
    jvm_ = {};
    jvm_.seconds_an_iteration = seconds_an_iteration;
  }

  void cap_heap(int full_percent, int room_for_loaders) {
    const int64_t room = room_for_loaders * FakeJvm::kLoaderBytes;
    jvm_.other_heap = room * full_percent / (100 - full_percent);
    jvm_.caps.heap = jvm_.other_heap + room;
  }

  std::string_view ruling() const {
    const Pin& pin =
        result_.leaks.empty() ? result_.notes.at(0).pins.at(0) : result_.leaks.at(0).pins.at(0);
    return pin.ruling ? name_of(*pin.ruling) : "";
  }
};

TEST_F(TheRule, AWrittenLimitPassesWithinThePlanHoweverFarItIs) {
  for (const int size : {31, 50, 500, 10'000}) {
    start_over(3);
    EXPECT_EQ(verdict_on({last_few(size).stating(at_most(size))}), "pass") << size;
    EXPECT_EQ(jvm_.iteration, 30);
    EXPECT_EQ(ruling(), "within-limit");
    EXPECT_CONTAINS(first_note(), size == 10'000 ? "at most 10,000 entries"
                                                 : fmt::format("at most {} entries", size));
  }
}

TEST_F(TheRule, ALimitThatCannotBeReadIsNeverALeak) {
  for (const Holder& holder :
       {last_few(500).stating(kUnreadSize), time_to_live(600).stating(kUnreadTime)}) {
    start_over(2);
    EXPECT_EQ(verdict_on({holder}), "inconclusive");
    EXPECT_CONTAINS(reason(), "that cannot be read");
  }
  start_over(0.05);
  EXPECT_EQ(verdict_on({last_few(100).stating(kUnreadSize)}), "pass");
}

TEST_F(TheRule, ATimeToLivePassesWithoutBeingWaitedFor) {
  for (const bool closed : {false, true}) {
    start_over(0.05);
    jvm_.closes_loaders = closed;
    EXPECT_EQ(verdict_on({time_to_live(300).stating(for_seconds(300))}), "pass");
    EXPECT_EQ(result_.notes.at(0).pins.at(0).state, PinState::kExpiring);
    EXPECT_CONTAINS(first_note(), "after 5 min");
    EXPECT_LT(jvm_.clock, 10);
  }
}

TEST_F(TheRule, WhatIsObservedBeatsWhatIsRead) {
  for (const Limit& limit : {at_most(10), for_seconds(20)}) {
    start_over(20);
    EXPECT_EQ(verdict_on({leak_of_one_in(1).stating(limit)}), "leak");
    EXPECT_CONTAINS(reason(), "no bound up to 29");
  }
  start_over(0.05);
  EXPECT_EQ(
      verdict_on({time_to_live(30).stating(kUnreadTime), last_few(10).stating(kNeverEmptied)}),
      "pass");
}

TEST_F(TheRule, ALimitIsCheckedWhereThatIsCheap) {
  for (const bool works : {false, true}) {
    start_over(0.05);
    EXPECT_EQ(verdict_on({(works ? last_few(50) : leak_of_one_in(1)).stating(at_most(50))}),
              works ? "pass" : "leak");
    EXPECT_TRUE(!works || jvm_.iteration == 60) << jvm_.iteration;
    start_over(0.05);
    EXPECT_EQ(verdict_on({(works ? time_to_live(30) : leak_of_one_in(1)).stating(for_seconds(30))}),
              works ? "pass" : "leak");
    EXPECT_TRUE(!works || jvm_.clock < 40) << jvm_.clock;
  }
}

TEST_F(TheRule, ALeakOfWhatACacheEvictsIsConvicted) {
  for (const int size : {10, 40}) {
    start_over(0.05);
    const Holder evicted{"leak", [=](FakeJvm& jvm, std::deque<LoaderRef>& loaders) {
                           const std::deque<LoaderRef>& cache = jvm.holders.back().loaders;
                           if (std::ssize(cache) == size) loaders.push_back(cache.front());
                         }};
    EXPECT_EQ(verdict_on({evicted, last_few(size).stating(at_most(size))}), "leak") << size;
    EXPECT_EQ(blamed_fields(result_), "leak");
  }
}

TEST_F(TheRule, ALimitIsNoExcuseIfTheFullHolderDoesNotFit) {
  for (const int room : {400, 600}) {
    start_over(20);
    cap_heap(20, room);
    EXPECT_EQ(verdict_on({last_few(500).stating(at_most(500))}), room == 400 ? "leak" : "pass");
    EXPECT_EQ(
        contains(reason(), "keeps at most 500 entries, but the JVM has room for only 370 more"),
        room == 400)
        << reason();
  }
  start_over(20);
  cap_heap(20, 600);
  EXPECT_EQ(verdict_on({time_to_live(86'400).stating(for_seconds(86'400))}), "leak");
}

TEST_F(TheRule, ALimitIsNoExcuseForMoreClosedLoadersThanMaxHeld) {
  for (const int size : {25, 100}) {
    start_over(20);
    jvm_.closes_loaders = true;
    EXPECT_EQ(verdict_on({last_few(size, 3).stating(at_most(size))}), size == 25 ? "pass" : "leak");
    EXPECT_EQ(contains(reason(), "max_held allows 25"), size == 100) << reason();
  }
}

TEST_F(TheRule, AHolderThatNothingEmptiesIsConvictedWithoutWaiting) {
  for (const bool closed : {false, true}) {
    start_over(0.05);
    jvm_.closes_loaders = closed;
    EXPECT_EQ(verdict_on({leak_of_one_in(1).stating(kNeverEmptied)}), "leak");
    EXPECT_EQ(jvm_.iteration, 30);
    EXPECT_EQ(jvm_.recounts, 0);
    EXPECT_CONTAINS(reason(), "othing ever removes them");
  }
  start_over(20);
  jvm_.closes_loaders = true;
  EXPECT_EQ(verdict_on({leak_of_one_in(5, 1).stating(kNeverEmptied)}), "leak");
  EXPECT_EQ(jvm_.iteration, 30);
}

TEST_F(TheRule, AMapThatNothingEmptiesIsLoopedInCaseItsKeysRecur) {
  start_over(0.05);
  EXPECT_EQ(verdict_on({slots(50, true).stating(kKeyed)}), "pass");
  start_over(0.05);
  EXPECT_EQ(verdict_on({leak_of_one_in(1).stating(kKeyed)}), "leak");
  EXPECT_EQ(jvm_.recounts, 0);
}

TEST_F(TheRule, AHeapThatIsFullFromTheStartConvictsNoCache) {
  for (int room = 11; room < 60; ++room) {
    start_over(20);
    cap_heap(80, room);
    EXPECT_NE(verdict_on({last_few(10)}), "leak") << room;
    EXPECT_EQ(contains(reason(), "stopped early"), jvm_.iteration < 30) << reason();
    if (room >= 20) {
      EXPECT_EQ(result_.verdict, Verdict::kPass) << room << reason();
    }
  }
}

TEST_F(TheRule, AnAcceptedLeakThatFillsTheHeapHidesNoOtherAndConvictsNoCache) {
  for (int room = 20; room < 200; room += 9) {
    for (const bool leaks : {false, true}) {
      start_over(20);
      cap_heap(75, room);
      policy_.known = {{"v1:leak", "accepted"}};
      Holder other =
          leaks ? leak_of_one_in(5) : last_few(20).stating({Limit::Kind::kEmptiedElsewhere});
      other.field = "other";
      EXPECT_NE(verdict_on({leak_of_one_in(1), other}), leaks ? "pass" : "leak")
          << room << reason();
    }
  }
}

TEST_F(TheRule, ARunThatIsCutShortHasFewerFactsAndNoWeakerRule) {
  for (int iterations = 8; iterations < 30; ++iterations) {
    start_over(20);
    policy_.duration = 20 * (iterations + 1);
    EXPECT_NE(verdict_on({last_few(20)}), "leak") << iterations;
    EXPECT_CONTAINS(reason(), fmt::format("stopped early, after {} iterations, since loop.duration",
                                          iterations));
  }
}

TEST_F(TheRule, AFindingShowsTheFactsThatDecided) {
  start_over(20);
  ASSERT_EQ(verdict_on({leak_of_one_in(1)}), "leak");
  EXPECT_EQ(reports::facts_line(result_.leaks.at(0).pins.at(0)),
            "Ruled grows: it held 7, 14 and 29 after iterations 8, 15 and 30, and let none go. The "
            "oldest is 9 min 40 s old. No limit was found.");
}

TEST_F(TheRule, SoftGrowthSaysWhetherTheDaemonWillDie) {
  const auto outlook = [&](const Holder& holder, double pace, Caps caps) {
    start_over(pace);
    jvm_.caps = caps;
    EXPECT_EQ(verdict_on({holder}), "pass");
    return first_note();
  };
  const Caps daemon{
      .metaspace = 500 * FakeJvm::kLoaderBytes, .expires_at = 0.8, .heap = 1000 << 20};
  Holder few = last_few(10);
  few.strength = Holder::Strength::kSoft;
  EXPECT_CONTAINS(outlook(soft_cache(), 1, daemon), "at about build 400 the daemon will");
  EXPECT_CONTAINS(outlook(soft_cache(), 20, daemon), "will not die of them at this pace");
  EXPECT_CONTAINS(outlook(soft_cache().stating(at_most(100)), 1, daemon), "keeps about 96 at most");
  EXPECT_CONTAINS(outlook(few, 1, daemon), "no longer take up more");
  EXPECT_CONTAINS(outlook(soft_cache(), 1, {.expires_at = 0.8}), "no metaspace cap");
  EXPECT_CONTAINS(outlook(soft_cache(), 1, {.metaspace = daemon.metaspace}),
                  "The JVM will not die");
}

TEST(Manual, HasTheRowsOfTheRuleInTheirOrder) {
  const std::string manual = read_input(source_dir() / "docs/verdict.md", 1 << 20);
  size_t place = 0;
  for (int row = 0; row <= static_cast<int>(Ruling::kGrows); ++row) {
    const std::string_view name = name_of(static_cast<Ruling>(row));
    place = manual.find(fmt::format("\n| `{}` |", name), place);
    ASSERT_NE(place, std::string::npos) << name;
  }
}

}  // namespace
}  // namespace leakloop::test
