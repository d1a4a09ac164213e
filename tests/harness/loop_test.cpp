// The loop and the rule for loaders, on made-up JVMs.

#include <algorithm>
#include <climits>

#include "analyzers/verdict/room.h"
#include "support/text.h"
#include "tests/support/holders.h"
#include "tests/support/looping.h"

namespace leakloop::test {
namespace {

using namespace holders;

constexpr double kCheap = 0.05;
constexpr double kSlow = 20;

TEST_F(Looping, AHealthyRunTakesNoDumpAndNoWait) {
  for (const bool keeps_current : {true, false}) {
    jvm_ = {};
    jvm_.keeps_current = keeps_current;
    EXPECT_EQ(verdict_on({}), "pass");
    EXPECT_EQ(jvm_.iteration, 30);
    EXPECT_EQ(std::ssize(jvm_.dumps) + jvm_.recounts, 0);
    EXPECT_EQ(note_kinds(result_), "");
    EXPECT_CONTAINS(reason(), "made 30 generations of PluginLoader, 27 after the warm-up");
    EXPECT_CONTAINS(reason(), "rarer than one generation in 9");
  }
}

TEST_F(Looping, AHostThatKeepsTheGenerationBeforeTakesNoDump) {
  EXPECT_EQ(verdict_on({last_few(2)}), "pass");
  EXPECT_TRUE(jvm_.dumps.empty());
}

TEST_F(Looping, ASteadyLeakIsShownAtEightAndConvictedAtTheEndOfThePlan) {
  jvm_.seconds_an_iteration = kSlow;
  ASSERT_EQ(verdict_on({leak_of_one_in(1)}), "leak");
  EXPECT_EQ(jvm_.first_finding, 8);
  EXPECT_EQ(jvm_.dumps, (std::vector{8, 15, 30}));
  EXPECT_EQ(jvm_.recounts, 0);
  EXPECT_CONTAINS(reason(), "no bound up to 29");
  const Leak& leak = result_.leaks.at(0);
  EXPECT_EQ(leak.per_iteration, 1.0);
  EXPECT_EQ(leak.metaspace_bytes, 29 * FakeJvm::kLoaderBytes);
  EXPECT_EQ(leak.pins.at(0).state, PinState::kGrowing);
  EXPECT_EQ(leak.pins.at(0).growth, 22);
  EXPECT_EQ(leak.pins.at(0).generations.size(), 29U);
}

TEST(Headline, NamesTheFamilyThatHoldsTheOthers) {
  const auto leak_of = [](const std::string& label, int classes) {
    return Leak{.type = "Loader",
                .family = "Loader (" + label + ")",
                .loaders = 30,
                .freed_classes = classes,
                .pins = {{.loaders = 30, .fingerprint = label}}};
  };
  EXPECT_TRUE(reports::headline_of({leak_of("parents", 30), leak_of("children", 60)}, "leaks")
                  .starts_with("children leaks"));
}

TEST_F(Looping, OpenLoadersAreLoopedAndClosedOnesAgeAtASlowPace) {
  for (const bool closed : {false, true}) {
    jvm_ = {};
    jvm_.seconds_an_iteration = kCheap;
    jvm_.closes_loaders = closed;
    EXPECT_EQ(verdict_on({leak_of_one_in(1)}), "leak");
    EXPECT_EQ(jvm_.iteration, closed ? 35 : 245);
    EXPECT_NEAR(jvm_.clock, 90, 1);
    EXPECT_LE(jvm_.longest_idle, 20);
  }
}

TEST_F(Looping, AConfirmOfZeroConvictsAtOnce) {
  jvm_.seconds_an_iteration = kCheap;
  policy_.confirm = 0;
  EXPECT_EQ(verdict_on({leak_of_one_in(1)}), "leak");
  EXPECT_EQ(jvm_.iteration, 30);
  EXPECT_EQ(jvm_.recounts, 0);
}

TEST_F(Looping, RareLeaksAreConvicted) {
  for (int period = 2; period <= 12; ++period) {
    for (int phase = 0; phase < period; ++phase) {
      jvm_ = {};
      ASSERT_EQ(verdict_on({leak_of_one_in(period, phase)}), "leak") << period << " " << phase;
      EXPECT_NEAR(result_.leaks.at(0).per_iteration.value_or(0), 1.0 / period, 1e-9);
    }
  }
}

TEST_F(Looping, LeaksThatStartLateAreConvicted) {
  for (int start = 5; start < 30; ++start) {
    for (const int period : {1, 4}) {
      jvm_ = {};
      EXPECT_EQ(verdict_on({leak_from(start, period)}), "leak") << start << " " << period;
    }
  }
}

TEST_F(Looping, SlowBuildsShowBurstsThatAre25Apart) {
  for (int phase = 0; phase < 25; ++phase) {
    jvm_ = {};
    jvm_.seconds_an_iteration = kSlow;
    EXPECT_EQ(verdict_on({leak_in_bursts(5, 25, phase)}), "leak") << phase;
  }
}

TEST_F(Looping, LoadersThatComeAndGoHideNoLeakAndTakeNoBlame) {
  for (int beside = 0; beside < 5; ++beside) {
    jvm_ = {};
    jvm_.seconds_an_iteration = kCheap;
    const std::vector<Holder> others{
        cache_flushed_at(30), expiring_start_up_loaders(jvm_, beside == 1 ? 100 : 0),
        wandering_pool(20, Eviction::kNewest), concurrent_requests(5), soft_cache()};
    EXPECT_EQ(
        verdict_on({leak_of_one_in(beside < 2 ? 1 : 3), others.at(static_cast<size_t>(beside))}),
        "leak")
        << beside;
    EXPECT_EQ(blamed_fields(result_), "leak") << beside;
  }
}

TEST_F(Looping, ALeakIsChargedOnlyWithItsOwnLoaders) {
  jvm_.seconds_an_iteration = kSlow;
  ASSERT_EQ(verdict_on({leak_of_one_in(2), last_few(10)}), "leak");
  EXPECT_EQ(result_.leaks.at(0).loaders, result_.leaks.at(0).pins.at(0).loaders);
  EXPECT_EQ(note_kinds(result_), "bounded");
}

TEST_F(Looping, ALeakThatLosesLoadersNeedsAnotherDoubling) {
  jvm_.seconds_an_iteration = kSlow;
  Holder loses_one = leak_of_one_in(1);
  loses_one.step = [](FakeJvm& jvm, std::deque<LoaderRef>& loaders) {
    loaders.push_back(jvm.plugin);
    if (jvm.iteration == 20) loaders.erase(loaders.begin() + 5);
  };
  EXPECT_EQ(verdict_on({loses_one}), "leak");
  EXPECT_GE(jvm_.iteration, 45);
}

TEST_F(Looping, ALeakThatLosesAllItsLoadersOnceIsStillConvicted) {
  for (int drop = 5; drop <= 28; ++drop) {
    jvm_ = {};
    Holder starts_over{"leak", [=](FakeJvm& jvm, std::deque<LoaderRef>& loaders) {
                         if (jvm.iteration == drop) loaders.clear();
                         loaders.push_back(jvm.plugin);
                       }};
    EXPECT_EQ(verdict_on({starts_over}), "leak") << drop;
  }
}

TEST_F(Looping, CachesOfOpenLoadersPassWithTheirPinShown) {
  for (int size = 4; size <= 100; size += 8) {
    for (const Holder& cache :
         {last_few(size), first_few(size), cache_flushed_at(size), slots(size, false)}) {
      jvm_ = {};
      jvm_.seconds_an_iteration = kCheap;
      ASSERT_EQ(verdict_on({cache}), "pass") << cache.field << size;
      if (cache.field == "flushed_cache" && size == 4)
        continue;  // Its loaders go too soon to matter.
      ASSERT_EQ(note_kinds(result_), "bounded") << cache.field << size;
      EXPECT_EQ(result_.notes.at(0).pins.at(0).suspect, cache.field);
    }
  }
}

TEST_F(Looping, MoreClosedLoadersThanMaxHeldAreALeakEvenWithABound) {
  for (const int iterations : {30, 50, 100}) {
    for (const int max_held : {25, 50}) {
      jvm_ = {};
      jvm_.seconds_an_iteration = kCheap;
      jvm_.closes_loaders = true;
      policy_ = {.iterations = iterations, .max_held = max_held};
      EXPECT_EQ(verdict_on({cache_flushed_at(48)}), max_held == 25 ? "leak" : "pass") << iterations;
      EXPECT_EQ(contains(reason(), "max_held allows 25"), max_held == 25);
    }
  }
}

TEST_F(Looping, ManyClosedLoadersThatEachIterationReplacesEndTheWait) {
  jvm_.closes_loaders = true;
  const Holder batch{"batch", [](FakeJvm& jvm, std::deque<LoaderRef>& loaders) {
                       for (int count = 0; count < 10; ++count)
                         loaders.push_back(jvm.make_loader());
                       while (loaders.size() > 40) loaders.pop_front();
                     }};
  EXPECT_EQ(verdict_on({batch}), "pass");
  EXPECT_LE(jvm_.iteration, 60);
}

TEST_F(Looping, LoadersThatTimeFreesPassWithTheirDelay) {
  for (const bool closed : {false, true}) {
    for (const Holder& holder : {time_to_live(30), lazy_time_to_live(30)}) {
      jvm_ = {};
      jvm_.seconds_an_iteration = kCheap;
      jvm_.closes_loaders = closed;
      EXPECT_EQ(verdict_on({holder}), "pass");
      ASSERT_EQ(note_kinds(result_), "slow-release") << holder.field << closed;
      EXPECT_CONTAINS(first_note(), "went within ");
      EXPECT_EQ(result_.notes.at(0).pins.at(0).state, PinState::kExpiring);
      EXPECT_LT(jvm_.clock, 70);
    }
  }
}

TEST_F(Looping, OneLoaderPinnedAtAnyTimeIsANoteAndALeakIfStrict) {
  for (int iteration = 1; iteration < 30; ++iteration) {
    for (const verdict::Mode mode : {verdict::Mode::kTrend, verdict::Mode::kStrict}) {
      jvm_ = {};
      policy_.mode = mode;
      const bool is_strict = mode == verdict::Mode::kStrict;
      EXPECT_EQ(verdict_on({pinned_once(iteration)}), is_strict ? "leak" : "pass") << iteration;
      EXPECT_EQ(note_kinds(result_), is_strict ? "" : "bounded") << iteration;
      EXPECT_LE(jvm_.iteration, iteration <= 3 && !is_strict ? 30 : 60);
    }
  }
}

TEST_F(Looping, TheStrictModeAllowsItsToleranceAndWhatTimeFrees) {
  const auto strictly = [&](const Holder& holder, int tolerance) {
    jvm_ = {};
    policy_ = {
        .iterations = 6, .warmup = 0, .mode = verdict::Mode::kStrict, .tolerance = tolerance};
    return verdict_on({holder});
  };
  EXPECT_EQ(strictly(last_few(1), 0), "pass");
  EXPECT_EQ(strictly(last_few(2), 0), "leak");
  EXPECT_EQ(strictly(last_few(2), 1), "pass");
  EXPECT_EQ(strictly(pinned_once(1), 1), "pass");
  EXPECT_EQ(strictly(time_to_live(30), 0), "pass");
}

TEST_F(Looping, SoftGrowthPassesWithAWarning) {
  EXPECT_EQ(verdict_on({soft_cache()}), "pass");
  EXPECT_EQ(note_kinds(result_), "soft-only");
  EXPECT_EQ(jvm_.iteration, 30);
}

TEST_F(Looping, GrowthThatNoPathExplainsIsInconclusive) {
  Holder unseen = leak_of_one_in(1);
  unseen.strength = Holder::Strength::kUnseen;
  EXPECT_EQ(verdict_on({unseen}), "inconclusive");
  EXPECT_CONTAINS(reason(), "no strong or soft path");
}

TEST_F(Looping, TenIterationsGiveAVerdictThatSaysWhatItCouldHaveMissed) {
  for (const bool leaks : {false, true}) {
    jvm_ = {};
    jvm_.seconds_an_iteration = kSlow;
    policy_.iterations = 10;
    EXPECT_EQ(verdict_on({leaks ? leak_of_one_in(1) : last_few(1)}), leaks ? "leak" : "pass");
    EXPECT_EQ(jvm_.iteration, 10);
    EXPECT_CONTAINS(reason(), leaks ? "no bound up to 9" : "rarer than one generation in 2");
  }
}

TEST_F(Looping, APassCountsGenerationsNotIterations) {
  jvm_.reloads_every = 4;
  EXPECT_EQ(verdict_on({}), "pass");
  EXPECT_CONTAINS(reason(), "30 iterations in 1 min 00 s made 7 generations");
  jvm_ = {};
  jvm_.reloads_every = 4;
  EXPECT_EQ(verdict_on({leak_of_one_in(1)}), "leak");
  jvm_ = {};
  jvm_.reloads_every = 14;
  EXPECT_EQ(verdict_on({}), "inconclusive");
  EXPECT_CONTAINS(reason(), "made 2 generations");
}

TEST_F(Looping, NoEvidenceNoPass) {
  policy_.warmup = 26;
  EXPECT_EQ(verdict_on({}), "inconclusive");
  EXPECT_CONTAINS(reason(), "at least 5");

  jvm_ = {};
  policy_.dump_when = verdict::DumpWhen::kNever;
  EXPECT_EQ(verdict_on({leak_of_one_in(1)}), "inconclusive");
  EXPECT_TRUE(jvm_.dumps.empty());

  jvm_ = {};
  jvm_.can_dump = false;
  EXPECT_EQ(verdict_on({leak_of_one_in(1)}), "inconclusive");
  EXPECT_EQ(reason(), "The disk is full.");
}

TEST_F(Looping, WithoutDumpsOnlyWhatHasShownItsBoundPasses) {
  for (const Holder& holder : {last_few(5), time_to_live(3)}) {
    jvm_ = {};
    jvm_.seconds_an_iteration = kCheap;
    policy_.dump_when = verdict::DumpWhen::kNever;
    EXPECT_EQ(verdict_on({holder}), "pass") << holder.field;
  }
}

TEST_F(Looping, ALoopThatDoesNothingIsInconclusive) {
  for (const bool allow_idle : {false, true}) {
    for (const int last_active : {0, 3, 15}) {
      jvm_ = {};
      policy_.allow_idle = allow_idle;
      jvm_.adjust_sample = [&](const Sample& sample) {
        if (sample.iteration == last_active) jvm_.reloads_every = 1000;
      };
      EXPECT_EQ(verdict_on({}), allow_idle ? "pass" : "inconclusive") << last_active;
    }
  }
}

TEST_F(Looping, FailuresNeverPass) {
  jvm_.failing_commands = {29};
  EXPECT_EQ(verdict_on({}), "failed");
  EXPECT_EQ(evidence().samples.kept().size(), 29U);
  jvm_ = {};
  jvm_.dies_at = 12;
  EXPECT_EQ(verdict_on({leak_of_one_in(1)}), "failed");
  EXPECT_EQ(blamed_fields(result_), "leak");  // The finding so far is kept.
}

TEST_F(Looping, ToleratedFailuresAreLeftOutOfTheSlope) {
  for (const int max_failures : {2, 1}) {
    jvm_ = {};
    jvm_.settings.max_failures = max_failures;
    jvm_.failing_commands = {10, 28};
    jvm_.adjust_sample = [](Sample& sample) {
      sample.heap_used = sample.iteration == 28 ? 500 : 1;
    };
    EXPECT_EQ(verdict_on({}), max_failures == 2 ? "pass" : "failed");
    TargetResult target;
    verdict::describe_series(evidence(), target);
    EXPECT_EQ(target.heap_per_iteration, 0);
  }
}

TEST_F(Looping, FailuresBeforeAResumeCountTowardTheTolerance) {
  jvm_.settings.max_failures = 1;
  jvm_.failing_commands = {10, 20};
  policy_.iterations = 15;
  ASSERT_EQ(verdict_on({}), "pass");
  policy_.iterations = 30;
  EXPECT_EQ(verdict_on({}), "failed");
}

TEST_F(Looping, RunningOutOfMetaspaceIsALeakOnlyWithADump) {
  const auto dying = [&](const Holder& holder, bool leaves_dump) {
    jvm_ = {};
    jvm_.dies_at = 7;
    jvm_.dies_of_metaspace = true;
    jvm_.leaves_dump = leaves_dump;
    return verdict_on({holder});
  };
  EXPECT_EQ(dying(leak_of_one_in(1), false), "inconclusive");
  EXPECT_EQ(dying(leak_of_one_in(1), true), "leak");
  EXPECT_EQ(dying(last_few(4), true), "inconclusive");
  EXPECT_EQ(dying(last_few(1), true), "inconclusive");
  EXPECT_EQ(note_kinds(result_), "cap-too-small");
}

TEST_F(Looping, ConfirmingNeverUsesUpTheMetaspaceOrTheHeap) {
  for (const bool is_heap : {false, true}) {
    for (int most_loaders = is_heap ? 19 : 12; most_loaders < 200; most_loaders += 7) {
      jvm_ = {};
      jvm_.seconds_an_iteration = kCheap;
      (is_heap ? jvm_.caps.heap : jvm_.caps.metaspace) = most_loaders * FakeJvm::kLoaderBytes;
      EXPECT_EQ(verdict_on({leak_of_one_in(1).stating({Limit::Kind::kEmptiedElsewhere})}), "leak")
          << is_heap << most_loaders << reason();
      EXPECT_LT(jvm_.iteration, most_loaders);
      EXPECT_GE(jvm_.clock, 90);
    }
  }
}

TEST_F(Looping, LoadersThatGoWhileAFullTargetIdlesDoNotPass) {
  jvm_.seconds_an_iteration = kCheap;
  jvm_.caps.metaspace = 11 * FakeJvm::kLoaderBytes;
  EXPECT_EQ(verdict_on({time_to_live(85)}), "inconclusive");
  EXPECT_CONTAINS(reason(), "stood idle");
}

TEST_F(Looping, ADaemonIsJudgedBeforeItExpires) {
  for (const bool is_known : {false, true}) {
    jvm_ = {};
    jvm_.seconds_an_iteration = kSlow;
    jvm_.caps = {.metaspace = 1000 << 20, .expires_at = 0.8};
    jvm_.adjust_sample = [](Sample& sample) {
      sample.metaspace_used = int64_t{58} * sample.iteration << 20;
      sample.families[FakeJvm::kType].bytes = sample.metaspace_used;
    };
    jvm_.dies_at = 14;
    if (is_known) policy_.known = {{"v1:leak", "accepted"}};
    EXPECT_EQ(verdict_on({leak_of_one_in(1)}), is_known ? "pass" : "leak") << reason();
    EXPECT_LT(jvm_.iteration, 14);
    EXPECT_EQ(verdict::forecast(evidence()).value_or(verdict::Forecast()).iteration, 14);
  }
}

TEST_F(Looping, ALeakThatAFullCapStopsDoesNotPass) {
  jvm_.caps.metaspace = 5'500;
  EXPECT_EQ(verdict_on({first_few(4)}), "inconclusive");
}

TEST_F(Looping, IgnoredTypesAndFamiliesPass) {
  for (const auto& [glob, matches] :
       {std::pair("Plugin*", true), std::pair("*(plugin.jar)", true), std::pair("Other*", false),
        std::pair("*(other.jar)", false)}) {
    jvm_ = {};
    policy_.ignore = {glob};
    EXPECT_EQ(verdict_on({leak_of_one_in(1)}), matches ? "pass" : "leak") << glob;
    EXPECT_EQ(note_kinds(result_), matches ? "let-through" : "") << glob;
    EXPECT_EQ(reason().starts_with("assert.loaders.ignore let 29 old loaders through. No other"),
              matches)
        << reason();
  }
}

TEST_F(Looping, APassSaysWhatItsToleranceLetThrough) {
  policy_.tolerance = 50;
  EXPECT_EQ(verdict_on({leak_of_one_in(1)}), "pass");
  EXPECT_TRUE(reason().starts_with("assert.loaders.tolerance let 29 old loaders through. No other"))
      << reason();
  EXPECT_EQ(note_kinds(result_), "let-through");
  jvm_ = {};
  policy_.tolerance = 50;
  EXPECT_EQ(verdict_on({last_few(5)}), "pass");
  EXPECT_TRUE(reason().starts_with("No loaders leaked.")) << reason();
}

TEST_F(Looping, KnownLeaksPassWithNoConfirmingAndNewPinsDoNot) {
  const std::map<std::string, std::string> known{{"v1:leak", "ticket 7"}, {"v1:gone", "old"}};
  policy_.known = known;
  EXPECT_EQ(verdict_on({leak_of_one_in(1)}), "pass");
  EXPECT_EQ(note_kinds(result_), "known-leak known-leak-gone");
  EXPECT_EQ(jvm_.iteration, 30);
  jvm_ = {};
  policy_.known = known;
  Holder other = leak_of_one_in(3);
  other.field = "Host.other";
  EXPECT_EQ(verdict_on({leak_of_one_in(1), other}), "leak");
  EXPECT_EQ(blamed_fields(result_), "Host.other");
}

TEST_F(Looping, ConfirmingFitsInsideTheDuration) {
  for (const double duration : {70.0, 100.0, 1200.0}) {
    for (const bool closed : {false, true}) {
      jvm_ = {};
      jvm_.closes_loaders = closed;
      policy_ = {.iterations = INT_MAX, .duration = duration};
      EXPECT_EQ(verdict_on({leak_of_one_in(1)}), duration < 90 ? "inconclusive" : "leak");
      EXPECT_EQ(contains(reason(), "lower loop.confirm"), duration < 90);
      EXPECT_EQ(blamed_fields(result_), "leak");
      EXPECT_LE(jvm_.clock, duration);
      EXPECT_GE(jvm_.clock, duration - 4);
    }
  }
}

TEST_F(Looping, StopOnLeakEndsAsSoonAsItIsConfirmed) {
  const auto last_iteration = [&](double pace, int start) {
    jvm_ = {};
    jvm_.seconds_an_iteration = pace;
    policy_ = {.iterations = INT_MAX, .duration = 8 * 3600, .stop_on_leak = true};
    EXPECT_EQ(verdict_on({leak_from(start)}), "leak");
    return jvm_.iteration;
  };
  EXPECT_EQ(last_iteration(kSlow, 1), 16);
  EXPECT_EQ(last_iteration(2, 1), 49);
  EXPECT_LT(last_iteration(kSlow, 500), 540);
}

TEST_F(Looping, SoftGrowthIsDumpedEverMoreRarely) {
  policy_ = {.iterations = 1000, .stop_on_leak = true};
  EXPECT_EQ(verdict_on({soft_cache()}), "pass");
  EXPECT_EQ(jvm_.dumps, (std::vector{8, 16, 32, 64, 128, 256, 500, 1000}));
}

TEST_F(Looping, DumpsCanBeAskedFor) {
  policy_.dump_when = verdict::DumpWhen::kAlways;
  jvm_.settings.dump_every = 8;
  EXPECT_EQ(verdict_on({}), "pass");
  EXPECT_EQ(jvm_.dumps, (std::vector{8, 16, 24, 30}));
}

}  // namespace
}  // namespace leakloop::test
