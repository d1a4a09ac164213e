// The loop and the verdict rule, on made-up JVMs.

#include <climits>
#include <random>

#include "analyzers/verdict/series.h"
#include "tests/support/fake_jvm.h"
#include "tests/support/sandbox.h"

namespace leakloop::test {
namespace {

class Looping : public testing::Test {
 protected:
  void leak() {
    jvm_.count = [](int i) { return i; };
  }
  void hold_strongly(int count) {
    jvm_.strong = [count](const std::string&, int) { return count; };
  }
  void hang_on_threads(const std::function<int64_t(int)>& thread_of_loader) {
    jvm_.adjust_family = [this, thread_of_loader](Family& family) {
      for (int index = 0; index < family.suspects; ++index) {
        ++family.pins[0].threads[thread_of_loader(jvm_.iteration - index)];
      }
      family.pins[0].threads_may_end = true;
    };
  }
  std::string_view verdict() {
    result_ = jvm_.run();
    return name_of(result_.verdict);
  }

  FakeJvm jvm_;
  verdict::Policy& policy_ = jvm_.settings.policy;
  verdict::Judgement result_;
};

TEST_F(Looping, AHealthyRunTakesNoDumpAndNoWait) {
  EXPECT_EQ(verdict(), "pass");
  EXPECT_EQ(jvm_.iteration, 30);
  EXPECT_EQ(jvm_.dumps + jvm_.recounts, 0);
  EXPECT_EQ(note_kinds(result_), "");
}

TEST_F(Looping, ASteadyLeakIsConvictedByTwoDumps) {
  leak();
  ASSERT_EQ(verdict(), "leak");
  EXPECT_EQ(jvm_.iteration, 39);
  EXPECT_EQ(jvm_.dumps, 2);
  EXPECT_EQ(result_.leaks.at(0).per_iteration, 1.0);
  EXPECT_EQ(result_.leaks.at(0).pins.at(0).growth, 9);
  EXPECT_EQ(result_.leaks.at(0).metaspace_bytes, 38 * 1000);
}

TEST(Conviction, NamesTheFamilyThatHoldsTheOthers) {
  const Leak parents{.family = "parents", .loaders = 30, .freed_loaders = 30};
  const Leak children{.family = "children", .loaders = 30, .freed_loaders = 60};
  EXPECT_TRUE(verdict::conviction({parents, children}).starts_with("children leaks"));
}

TEST_F(Looping, RareLeaksAreConvicted) {
  for (int period = 2; period <= 9; ++period) {
    for (int phase = 0; phase < period; ++phase) {
      jvm_ = {};
      jvm_.count = [=](int i) { return 1 + (i + phase) / period; };
      EXPECT_EQ(verdict(), "leak") << period << " " << phase;
    }
  }
}

TEST_F(Looping, LeaksThatStartLateAreConvicted) {
  for (int start = 5; start < 30; ++start) {
    for (const int period : {1, 4}) {
      jvm_ = {};
      jvm_.count = [=](int i) { return i < start ? 1 : 2 + (i - start) / period; };
      EXPECT_EQ(verdict(), "leak") << start << " " << period;
    }
  }
}

TEST_F(Looping, CachesThatFillUpPass) {
  for (int size = 2; size <= 38; ++size) {
    jvm_ = {};
    jvm_.count = [=](int i) { return std::min(i, size); };
    EXPECT_EQ(verdict(), "pass") << size;
    EXPECT_EQ(note_kinds(result_), "bounded") << size;
  }
}

TEST_F(Looping, OneStepUpAtAnyTimePasses) {
  for (int step = 2; step <= 30; ++step) {
    jvm_ = {};
    jvm_.count = [=](int i) { return i < step ? 1 : 2; };
    EXPECT_EQ(verdict(), "pass") << step;
    EXPECT_LE(jvm_.iteration, 60);
  }
}

TEST_F(Looping, SoftGrowthPassesWithAWarning) {
  leak();
  hold_strongly(3);
  EXPECT_EQ(verdict(), "pass");
  EXPECT_EQ(note_kinds(result_), "soft-only");
}

TEST_F(Looping, ARareLeakIsFoundAmongSoftGrowth) {
  jvm_.count = [](int i) { return 2 * i; };
  jvm_.strong = [](const std::string&, int i) { return 3 + i / 7; };
  EXPECT_EQ(verdict(), "leak");
}

TEST_F(Looping, ALeakRarerThanARoundIsFoundAmongSoftGrowth) {
  leak();
  jvm_.strong = [](const std::string&, int i) { return 1 + i / 12; };
  EXPECT_EQ(verdict(), "leak");
}

TEST_F(Looping, OldLoadersThatGoAtAnyTimeHideNoLeak) {
  for (int drop = 1; drop <= 29; ++drop) {
    jvm_ = {};
    jvm_.count = [=](int i) { return i < drop ? 40 + i : i; };
    EXPECT_EQ(verdict(), "leak") << drop;
  }
}

TEST_F(Looping, CachesThatAreFlushedNowAndThenPass) {
  for (int period = 2; period <= 24; ++period) {
    jvm_ = {};
    jvm_.count = [=](int i) { return 1 + i % period; };
    EXPECT_EQ(verdict(), "pass") << period;
  }
}

TEST_F(Looping, AnySeriesEndsInAVerdict) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    std::vector<int> counts{20};
    while (counts.size() < 300) {
      const int step = random() % (1 + seed % 12) == 0 ? static_cast<int>(random() % 4) - 1 : 0;
      counts.push_back(std::max(1, counts.back() + (counts.size() < seed % 100 ? step : 0)));
    }
    jvm_ = {};
    jvm_.count = [&](int i) { return counts.at(static_cast<size_t>(i)); };
    EXPECT_NE(verdict(), "inconclusive") << seed << result_.reason;
  }
}

TEST_F(Looping, ALeakThatAFullCapStopsDoesNotPass) {
  jvm_.count = [](int i) { return std::min(i, 10); };
  jvm_.max_metaspace = 10'500;
  jvm_.adjust_sample = [](Sample& sample) {
    sample.metaspace_committed = int64_t{1000} * total_loaders(sample.families);
  };
  EXPECT_EQ(verdict(), "inconclusive");
}

TEST_F(Looping, OneThreadThatStaysIsNotOutvotedByManyThatEnd) {
  leak();
  jvm_.adjust_family = [this](Family& family) {
    for (int age = 0; age < 10; ++age) family.pins[0].threads[jvm_.iteration - age] = 1;
    family.pins[0].threads[-1] = family.suspects;
    family.pins[0].threads_may_end = true;
  };
  EXPECT_EQ(verdict(), "leak");
}

TEST_F(Looping, TheStrictModeAllowsTheFirstGenerationWithNoWarmUp) {
  policy_ = {.iterations = 6, .warmup = 0, .mode = verdict::Mode::kStrict};
  jvm_.count = [](int i) { return std::min(i, 1); };
  EXPECT_EQ(verdict(), "pass");
}

TEST_F(Looping, LoadersThatFallBackNeedNoDump) {
  leak();
  jvm_.count_after_waiting = 1;
  EXPECT_EQ(verdict(), "pass");
  EXPECT_EQ(note_kinds(result_), "slow-release");
  EXPECT_EQ(jvm_.dumps, 0);
  EXPECT_EQ(jvm_.recounts, 1);
}

TEST_F(Looping, GrowthThatNoPathExplainsIsInconclusive) {
  leak();
  jvm_.adjust_family = [](Family& family) {
    family = {
        .type = family.type, .name = family.name, .strong = 1, .unexplained = family.suspects};
  };
  EXPECT_EQ(verdict(), "inconclusive");
}

TEST_F(Looping, ThreadsThatEndAreNoLeak) {
  jvm_.seconds_an_iteration = 0.5;
  jvm_.count = [](int i) { return std::min(i, 100); };
  hang_on_threads([](int loader) { return loader; });
  EXPECT_EQ(verdict(), "pass");
  EXPECT_EQ(note_kinds(result_), "slow-release");
  EXPECT_GT(jvm_.clock, 135);
}

TEST_F(Looping, ThreadsThatStayAreALeakAfterTwoMinutes) {
  leak();
  hang_on_threads([](int loader) { return loader; });
  EXPECT_EQ(verdict(), "leak");
  EXPECT_NEAR(jvm_.clock, 60 + 120, 5);
}

TEST_F(Looping, NoEvidenceNoPass) {
  policy_.iterations = 17;
  EXPECT_EQ(verdict(), "inconclusive");
  EXPECT_CONTAINS(result_.reason, "at least 18");

  jvm_ = {};
  policy_.warmup = 28;
  EXPECT_EQ(verdict(), "inconclusive");

  jvm_ = {};
  leak();
  policy_.dump_when = verdict::DumpWhen::kNever;
  EXPECT_EQ(verdict(), "inconclusive");
  EXPECT_EQ(jvm_.dumps, 0);

  jvm_ = {};
  leak();
  jvm_.can_dump = false;
  EXPECT_EQ(verdict(), "inconclusive");
  EXPECT_EQ(result_.reason, "The disk is full.");
}

TEST_F(Looping, DumpsConvictEvenAShortRun) {
  leak();
  policy_.iterations = 6;
  EXPECT_EQ(verdict(), "leak");
}

TEST_F(Looping, ALoopThatDoesNothingIsInconclusive) {
  for (const int last_active : {0, 3, 15}) {
    jvm_ = {};
    jvm_.adjust_sample = [=](Sample& sample) {
      if (sample.iteration > last_active) sample.loaded = sample.unloaded = 0;
    };
    EXPECT_EQ(verdict(), "inconclusive") << last_active;
  }
  policy_.allow_idle = true;
  EXPECT_EQ(verdict(), "pass");
}

TEST_F(Looping, FailuresNeverPass) {
  jvm_.failing_commands = {29};
  EXPECT_EQ(verdict(), "failed");
  EXPECT_EQ(jvm_.evidence.samples.size(), 29U);
  jvm_ = {};
  jvm_.dies_at = 30;
  EXPECT_EQ(verdict(), "failed");
}

TEST_F(Looping, ToleratedFailuresAreLeftOutOfTheSlope) {
  jvm_.settings.max_failures = 2;
  jvm_.failing_commands = {10, 28};
  jvm_.count = [](int i) { return i == 28 ? 500 : 1; };
  EXPECT_EQ(verdict(), "pass");
  TargetResult target;
  verdict::describe_series(jvm_.evidence, policy_, target);
  EXPECT_EQ(target.loaders_per_iteration, 0);
  jvm_.failing_commands.insert(20);
  EXPECT_EQ(verdict(), "failed");
}

TEST_F(Looping, FailuresBeforeAResumeCountTowardTheTolerance) {
  jvm_.settings.max_failures = 1;
  jvm_.failing_commands = {10};
  ASSERT_EQ(verdict(), "pass");
  jvm_.resumed.assign(jvm_.evidence.samples.begin(), jvm_.evidence.samples.begin() + 15);
  EXPECT_EQ(verdict(), "pass");
  jvm_.failing_commands = {20};
  EXPECT_EQ(verdict(), "failed");
}

TEST_F(Looping, RunningOutOfMetaspaceIsALeakOnlyWithADump) {
  leak();
  jvm_.dies_at = 12;
  jvm_.dies_of_metaspace = true;
  EXPECT_EQ(verdict(), "inconclusive");
  jvm_.iteration = 0;
  jvm_.leaves_dump = true;
  EXPECT_EQ(verdict(), "leak");
  jvm_.iteration = 0;
  jvm_.count = [](int) { return 1; };
  EXPECT_EQ(verdict(), "inconclusive");
  EXPECT_EQ(note_kinds(result_), "cap-too-small");
}

TEST_F(Looping, ADaemonIsDumpedBeforeItExpires) {
  leak();
  jvm_.max_metaspace = 100 << 20;
  jvm_.expires_at = 0.8;
  jvm_.adjust_sample = [](Sample& sample) {
    sample.metaspace_used = int64_t{56 + 2 * sample.iteration} << 20;
  };
  jvm_.dies_at = 12;
  EXPECT_EQ(verdict(), "leak");
  EXPECT_LT(jvm_.iteration, 12);
  EXPECT_EQ(verdict::forecast(jvm_.evidence, policy_), 12);
}

TEST_F(Looping, TheStrictModeCatchesALoaderPinnedOnce) {
  for (const int tolerance : {0, 1}) {
    jvm_ = {};
    policy_ = {.iterations = 6, .mode = verdict::Mode::kStrict, .tolerance = tolerance};
    jvm_.count = [](int i) { return i < 5 ? 1 : 2; };
    EXPECT_EQ(verdict(), tolerance == 0 ? "leak" : "pass");
    EXPECT_EQ(jvm_.dumps, 2);
    EXPECT_EQ(jvm_.iteration, 6);
  }
}

TEST_F(Looping, IgnoredTypesAndFamiliesPass) {
  for (const char* glob : {"Plugin*", "*(plugin.jar)"}) {
    jvm_ = {};
    leak();
    policy_.ignore = {glob};
    EXPECT_EQ(verdict(), "pass") << glob;
  }
}

TEST_F(Looping, KnownLeaksPassAndNewPinsDoNot) {
  leak();
  policy_.known = {{"v1:list", "ticket 7"}, {"v1:gone", "old"}};
  EXPECT_EQ(verdict(), "pass");
  EXPECT_EQ(note_kinds(result_), "known-leak known-leak-gone");
  jvm_.iteration = 0;
  jvm_.adjust_family = [](Family& family) {
    family.pins.push_back({.suspect = "Host.other",
                           .loaders = family.suspects,
                           .fingerprint = "v1:new",
                           .route = "new"});
  };
  EXPECT_EQ(verdict(), "leak");
  EXPECT_CONTAINS(result_.reason, "Host.other");
}

TEST_F(Looping, BudgetsTurnOtherGrowthIntoALeak) {
  jvm_.adjust_sample = [](Sample& sample) {
    sample.families[FakeJvm::kType].classes = int64_t{50} * sample.iteration;
    sample.metaspace_used = sample.heap_used = int64_t{300'000} * sample.iteration;
  };
  EXPECT_EQ(verdict(), "pass");
  EXPECT_EQ(note_kinds(result_), "class-growth heap-growth");
  policy_.metaspace_budget = 300'001;
  EXPECT_EQ(verdict(), "pass");
  policy_.heap_budget = 299'999;
  EXPECT_EQ(verdict(), "leak");
  EXPECT_CONTAINS(result_.reason, "assert.heap");
}

TEST_F(Looping, ADurationHoldsTheWholeInquiry) {
  for (const bool leaks : {false, true}) {
    jvm_ = {};
    if (leaks) leak();
    policy_ = {.iterations = INT_MAX, .duration = 3600};
    EXPECT_EQ(verdict(), leaks ? "leak" : "pass");
    EXPECT_NEAR(jvm_.clock, 3598, 2);
  }
}

TEST_F(Looping, StopOnLeakEndsAsSoonAsItIsProven) {
  policy_ = {.iterations = INT_MAX, .duration = 8 * 3600, .stop_on_leak = true};
  jvm_.count = [](int i) { return std::max(1, i - 500); };
  EXPECT_EQ(verdict(), "leak");
  EXPECT_LT(jvm_.iteration, 550);
}

TEST_F(Looping, StopOnLeakDumpsSoftGrowthEverMoreRarely) {
  policy_ = {.iterations = 2000, .stop_on_leak = true};
  leak();
  hold_strongly(3);
  EXPECT_EQ(verdict(), "pass");
  EXPECT_LE(jvm_.dumps, 16);
}

TEST_F(Looping, DumpsCanBeAskedFor) {
  policy_.dump_when = verdict::DumpWhen::kAlways;
  jvm_.settings.dump_every = 8;
  EXPECT_EQ(verdict(), "pass");
  EXPECT_EQ(jvm_.dumps, 3 + 1);
}

}  // namespace
}  // namespace leakloop::test
