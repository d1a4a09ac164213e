#include "analyzers/model/lives.h"

#include "analyzers/model/life_spans.h"
#include "analyzers/model/sample_series.h"
#include "tests/support/sandbox.h"

namespace leakloop::test {
namespace {

class Following : public testing::Test {
 protected:
  const Turnover& after_iteration(const Census& census) {
    const int iteration = static_cast<int>(journal_.size());
    return journal_.emplace_back(
        lives_.follow(census, {.iteration = iteration, .seconds = 2.0 * iteration}));
  }

  int generation_at(const std::string& address) const {
    return lives_.alive().at(address).generation;
  }

  Lives lives_;
  std::vector<Turnover> journal_;
};

TEST_F(Following, ALoaderKeepsItsGenerationUntilItIsGone) {
  EXPECT_EQ(after_iteration({.alive = {{"a", "T", 5}}}).loaders_made(), 0);
  EXPECT_EQ(after_iteration({.alive = {{"a", "T", 7}, {"b", "T", 5}}}).loaders_made(), 1);
  EXPECT_EQ(generation_at("a"), 0);
  EXPECT_EQ(after_iteration({.alive = {{"a", "T", 6}}}).gone.at(0).generation, 1);
  EXPECT_FALSE(after_iteration({.alive = {{"a", "T", 6}}}).is_news());
}

TEST_F(Following, AnAddressThatIsUsedAgainStartsAnotherLife) {
  after_iteration({.alive = {{"logged", "T", 50}, {"retyped", "T", 50}, {"shrunk", "T", 50}}});
  const Turnover& turnover =
      after_iteration({.logged = {{"logged", "T"}},
                       .alive = {{"logged", "T", 50}, {"retyped", "U", 50}, {"shrunk", "T", 5}}});
  EXPECT_EQ(turnover.gone.size(), 3U);
  for (const char* address : {"logged", "retyped", "shrunk"})
    EXPECT_EQ(generation_at(address), 1) << address;
}

TEST_F(Following, ALoaderThatGoesInItsOwnIterationIsAGeneration) {
  after_iteration({});
  after_iteration({.logged = {{"a", "T"}}});
  after_iteration({.uncollected = {{"a", "T", 5}}});
  EXPECT_TRUE(lives_.alive().empty());
  EXPECT_EQ(lives_.types().at("T").generations, 2);
}

TEST_F(Following, OnlyALoaderOfItsOwnSizeIsASuccessor) {
  after_iteration({});
  after_iteration({.alive = {{"first", "T", 100}, {"library", "T", 900}}});
  after_iteration({.uncollected = {{"second", "T", 95}},
                   .alive = {{"first", "T", 100}, {"library", "T", 900}}});
  EXPECT_TRUE(lives_.is_old(lives_.alive().at("first"), false, 1));
  EXPECT_FALSE(lives_.is_old(lives_.alive().at("library"), false, 1));
}

TEST_F(Following, ALoaderThatWasFoundBesideTheFirstGenerationHasNoSuccessor) {
  after_iteration({.alive = {{"settings", "T", 1}, {"first", "T", 1}}});
  after_iteration({.alive = {{"settings", "T", 1}, {"second", "T", 1}}});
  after_iteration({.alive = {{"settings", "T", 1}, {"third", "T", 1}}});
  EXPECT_FALSE(lives_.outlives_successor(lives_.alive().at("settings")));
}

TEST_F(Following, AReplayedJournalGoesOnLikeTheRunThatWroteIt) {
  after_iteration({.alive = {{"a", "T", 5}}});
  after_iteration(
      {.logged = {{"a", "T"}, {"b", "T"}, {"b", "T"}}, .alive = {{"a", "T", 5}, {"b", "T", 5}}});
  Lives replayed;
  for (const Turnover& turnover : journal_) replayed.replay(turnover);
  const Census next{.alive = {{"b", "T", 5}, {"c", "T", 5}}};
  const Turnover resumed = replayed.follow(next, {.iteration = 2});
  const Turnover& original = after_iteration(next);
  EXPECT_EQ(resumed.born.at(0).id, original.born.at(0).id);
  EXPECT_EQ(resumed.gone.at(0).id, original.gone.at(0).id);
  EXPECT_EQ(replayed.alive().at("b").id, lives_.alive().at("b").id);
  EXPECT_EQ(replayed.types().at("T").generations, 2);
}

TEST(SampleSeries, KeepsTheFirstTheLatestAndAnEvenSelection) {
  SampleSeries series;
  for (int iteration = 0; iteration <= 10'001; ++iteration) {
    series.add({.iteration = iteration});
    ASSERT_EQ(series.kept().back().iteration, iteration);
    ASSERT_LE(series.kept().size(), SampleSeries::kMostKept + 1);
  }
  EXPECT_EQ(series.stride(), 16);
  for (size_t index = 0; index + 1 < series.kept().size(); ++index) {
    EXPECT_EQ(series.kept()[index].iteration, 16 * static_cast<int>(index));
  }
}

TEST(LifeSpans, ALongRunKeepsAFewHundredAndEveryRareLeak) {
  constexpr int kIterations = 100'000;
  constexpr int kLeakEvery = 9'001;
  Holding holding{{.fingerprint = "v2:leak"}};
  for (int id = kLeakEvery; id <= kIterations; id += kLeakEvery)
    holding.loaders.push_back({.life = id});
  LifeSpanPicker picker;
  picker.add(DumpFindings{.families = {{.holdings = {holding}}}});
  picker.add(Turnover{.born = {{.id = -1, .type = "HostsOwn"}}});
  for (int iteration = 1; iteration <= kIterations; ++iteration) {
    Turnover turnover{.iteration = iteration, .born = {{.id = iteration, .generation = iteration}}};
    if (iteration % kLeakEvery != 0) turnover.gone = turnover.born;
    picker.add(turnover);
  }
  const LifeSpans spans = picker.finish();
  EXPECT_EQ(spans.total, kIterations);
  EXPECT_LT(spans.selection.size(), 300U);
  EXPECT_GT(spans.selection.back().life.generation, 99'000);
  EXPECT_EQ(
      std::ranges::count_if(
          spans.selection, [](const LifeSpan& span) { return !span.end && span.pins.size() == 1; }),
      11);
}

}  // namespace
}  // namespace leakloop::test
