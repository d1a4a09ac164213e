// Real JVMs in which healthy loaders come and go, alone or beside a leak.

#include <algorithm>
#include <array>
#include <set>

#include <fmt/format.h>

#include "support/text.h"
#include "tests/support/driver.h"

namespace leakloop::test {
namespace {

constexpr const char* kDefaults = "--set loop.confirm=90s --set loop.settle=5s ";

struct Mixture {
  std::string name;
  std::string env;
  std::string note;   // That a pass must have, or empty for a leak through Holders.listeners.
  std::string field;  // That the note must show.
  int jdk = kSystemJdk;
  std::string settings = kDefaults;
};

std::vector<Mixture> leaks() {
  return {{"static-field", "BESIDE=cache"}, {"static-field", "BESIDE=start-up"},
          {"every-third", "BESIDE=pool"},   {"every-third", "BESIDE=requests"},
          {"random-tenth", "CLOSE=1"},      {"every-seventh", "BESIDE=soft,small-pool"}};
}

std::vector<Mixture> bounded() {
  return {{"healthy", "BESIDE=pool", "bounded", "fixture.Neighbours.pool"},
          {"tenants", "CLOSE=1", "bounded", "fixture.Holders.registry"},
          {"cache-of-50", "", "bounded", "fixture.Holders.recent"},
          {"pool-of-50", "", "bounded", "fixture.Holders.last"}};
}

// The leaks need not age here, but the cache must have the time to be emptied.
std::vector<Mixture> usual() {
  std::vector<Mixture> cases = leaks();
  for (Mixture& each : cases)
    each.settings = each.env == "BESIDE=cache" ? "--set loop.confirm=15s" : "";
  for (Mixture& each : bounded())
    cases.emplace_back(std::move(each)).settings = "--set loop.confirm=90s";
  return cases;
}

// With the default settings, and the JDKs in rotation.
std::vector<Mixture> slow() {
  std::vector<Mixture> cases = leaks();
  std::ranges::move(bounded(), std::back_inserter(cases));
  for (const char* env : {"", "CLOSE=1"})
    cases.push_back({"time-to-live", env, "slow-release", "fixture.Holders.scheduler"});
  constexpr std::array kJdks{8, 11, 21, 25};
  for (size_t index = 0; index < cases.size(); ++index)
    cases[index].jdk = kJdks.at(index % kJdks.size());
  return cases;
}

std::set<std::string> blamed_in(const RunResult& result) {
  std::set<std::string> fields;
  for (const Leak& leak : result.leaks) {
    for (const Pin& pin : leak.pins) fields.insert(pin.suspect);
  }
  return fields;
}

class Mixtures : public testing::TestWithParam<Mixture> {};

TEST_P(Mixtures, GetTheRightVerdictAndBlameOnlyWhatLeaks) {
  const Mixture& mixture = GetParam();
  REQUIRE_TOOL(!jdk_home(mixture.jdk).empty(), fmt::format("JDK {}", mixture.jdk));
  const Sandbox box;
  const Ran ran =
      run_scenario(box, launching({mixture.name, mixture.jdk, "", mixture.env}), mixture.settings);
  if (mixture.note.empty()) {
    EXPECT_EQ(ran.code, 1) << ran.log();
    EXPECT_EQ(blamed_in(ran.result), std::set<std::string>{"fixture.Holders.listeners"}) << ran.out;
  } else {
    EXPECT_EQ(ran.code, 0) << ran.log();
    EXPECT_TRUE(ran.has_note(mixture.note)) << ran.out;
    EXPECT_CONTAINS(ran.out, "Through " + mixture.field);
  }
}

std::string name_of_mixture(const testing::TestParamInfo<Mixture>& info) {
  return identifier(fmt::format("{}_{}_jdk{}", info.param.name, info.param.env, info.param.jdk));
}

INSTANTIATE_TEST_SUITE_P(Usual, Mixtures, testing::ValuesIn(usual()), name_of_mixture);
INSTANTIATE_TEST_SUITE_P(Slow, Mixtures, testing::ValuesIn(slow()), name_of_mixture);

// The generations come from the order of a dump, which the neighbours must not disturb.
TEST(Generations, AreThoseThatLeakedOnEachJdk) {
  for (const int jdk : {8, 11, 17, 21, 25}) {
    REQUIRE_TOOL(!jdk_home(jdk).empty(), fmt::format("JDK {}", jdk));
    const Sandbox box;
    const Ran ran = run_scenario(box, launching({"every-third", jdk, "", "BESIDE=start-up,pool"}),
                                 "--set loop.iterations=10");
    ASSERT_EQ(ran.code, 1) << ran.log();
    std::vector<int> expected;
    for (int generation = 3; generation < ran.result.iterations; generation += 3)
      expected.push_back(generation);
    EXPECT_EQ(ran.result.leaks.at(0).pins.at(0).generations, expected) << jdk;
  }
}

TEST(Generations, AreCountedWhereAHostReloadsOnlyNowAndThen) {
  const Sandbox box;
  const Ran ran = run_scenario(
      box, launching({}),
      "--set " +
          shell_quoted("loop.run=test $((LEAKLOOP_ITERATION % 4)) != 1 || " + request("/reload")));
  EXPECT_EQ(ran.code, 0) << ran.log();
  EXPECT_CONTAINS(ran.result.reason, "made 8 generations of PluginLoader");
}

TEST(ClosedLoaders, ThatPileUpAreALeakThoughTheirCacheIsFlushedBeforeTheEnd) {
  const Sandbox box;
  const std::string yaml =
      launching({.name = "flushed-at-48", .env = "CLOSE=1"}) + "  iterations: 50";
  const Ran ran = run_scenario(box, yaml, "--set loop.confirm=3s");
  EXPECT_EQ(ran.code, 1) << ran.log();
  EXPECT_CONTAINS(ran.result.reason, "max_held allows 25");
  EXPECT_EQ(run_scenario(box, yaml, "--set loop.confirm=90s --set assert.loaders.max_held=50").code,
            0);
}

TEST(SlowLibraries, ReactorsPinOnTheFirstGenerationIsALeakInTheStrictMode) {
  const Sandbox box;
  REQUIRE_TOOL(has_maven(), "Maven");
  const auto run_strictly = [&](const std::string& version) {
    const Driver driver{.call = "reactor.core.Exceptions.isCancel(new RuntimeException());",
                        .shared = {fetch_jar(box, "io.projectreactor:reactor-core:" + version),
                                   fetch_jar(box, "org.reactivestreams:reactive-streams:1.0.2")}};
    return run_scenario(box, scenario_for(box, driver), "--set assert.loaders.mode=strict");
  };
  EXPECT_EQ(run_strictly("3.2.11.RELEASE").code, 1);
  const Ran after = run_strictly("3.2.12.RELEASE");
  EXPECT_EQ(after.code, 0) << after.log();
  EXPECT_TRUE(after.result.notes.empty()) << after.out;
}

}  // namespace
}  // namespace leakloop::test
