// Which test classes a holder's growth is put down to, and what the rule makes of that.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "analyzers/suite/ledger.h"
#include "analyzers/verdict/suite_rule.h"

namespace leakloop::test {
namespace {

constexpr int64_t kRouteOfOrders = 7;
using TestNames = std::vector<std::string>;

class Ledgers : public testing::Test {
 protected:
  void SetUp() override { ledger_.add_sample({}, {}, 0); }

  // A class ends, having added so many instances of Order and so many bytes.
  void end_class(int64_t orders, int64_t bytes) {
    const suite::Ledger::Instances all{"Order", orders_ += orders};
    ++iteration_;
    ledger_.add_sample({iteration_, {fmt::format("T{}", iteration_)}, 0, bytes}, {&all, 1}, 0);
  }

  void dump(int64_t entries, int64_t holders = 1) {
    const Tally tally{kRouteOfOrders, entries, holders, entries - holders + 1};
    ledger_.add_dump({&tally, 1});
  }

  suite::Ledger ledger_;
  int iteration_ = 0;
  int64_t orders_ = 0;
};

TEST_F(Ledgers, SplitAGainByTheInstancesOfItsCulprit) {
  for (const int orders : {5, 0, 9, 2, 0}) end_class(orders, 1000);
  dump(16);
  const SuiteGrowth growth = ledger_.growth_of(kRouteOfOrders, "Order", 100);
  EXPECT_EQ(growth.tests, (TestNames{"T1", "T3", "T4"}));
  EXPECT_EQ(growth.steps, 3);
  EXPECT_EQ(growth.step_bytes, 200);
}

TEST_F(Ledgers, NameClassesByBytesButProveOnlyOneStep) {
  for (const int bytes : {5000, 10, 4000, 5000}) end_class(0, bytes);
  dump(14);
  const SuiteGrowth growth = ledger_.growth_of(kRouteOfOrders, "byte[]", 1000);
  EXPECT_EQ(growth.tests, (TestNames{"T1", "T3", "T4"}));
  EXPECT_EQ(growth.steps, 1);
  EXPECT_TRUE(ledger_.growth_of(kRouteOfOrders, "byte[]", 10).tests.empty());
}

TEST_F(Ledgers, DoNotTakeTheFixturesOfSeveralClassesForOneHolder) {
  for (const int orders : {10, 1, 1}) end_class(orders, 1000);
  dump(12, 3);
  EXPECT_EQ(ledger_.growth_of(kRouteOfOrders, "Order", 100).steps, 1);
}

TEST_F(Ledgers, ForgetAHolderThatHasShrunk) {
  for (const int entries : {10, 20, 30}) {
    end_class(10, 1000);
    dump(entries);
  }
  EXPECT_EQ(ledger_.gain_of(kRouteOfOrders), 30);
  end_class(0, 0);
  dump(20);
  EXPECT_EQ(ledger_.gain_of(kRouteOfOrders), 0);
}

TEST(TheRuleForTests, SparesFixturesTablesAndCaches) {
  const auto ruling = [](const SuiteGrowth& growth, Cost<int64_t> cost = {},
                         const Limit& limit = {}) {
    return name_of(
        verdict::rule_on_tests({.limit = limit, .pile = Pile{.cost = cost}}, growth, {}));
  };
  EXPECT_EQ(ruling({.steps = 2}, {1 << 30}), "levelled-off");
  EXPECT_EQ(ruling({.steps = 9, .step_bytes = 100'000}), "within-budget");
  EXPECT_EQ(ruling({.steps = 9, .step_bytes = 100'000}, {}, {.may_have_fixed_keys = false}),
            "grows");
  EXPECT_EQ(ruling({.steps = 3, .step_bytes = 300'000}), "grows");
  EXPECT_EQ(ruling({.steps = 3, .step_bytes = 300'000}, {}, {Limit::Kind::kSize, 32}),
            "within-limit");
  EXPECT_EQ(ruling({.steps = 3}, {.threads = 3}), "grows");
  EXPECT_EQ(ruling({.steps = 3}, {.descriptors = 99}), "within-budget");
  EXPECT_EQ(ruling({.tests = {"A"}, .finished_tests = 2}, {112}), "levelled-off");
  EXPECT_EQ(ruling({.tests = {"A", "B", "C"}, .finished_tests = 3}, {112}), "keeps-tests");
  EXPECT_EQ(ruling({.tests = {"A"}, .finished_tests = 1}, {1 << 30}), "levelled-off");
  EXPECT_EQ(ruling({.tests = {"A"}, .finished_tests = 1}, {1 << 30}, {Limit::Kind::kNeverEmptied}),
            "keeps-tests");
}

TEST(TheRuleForTests, WeighsLoadersOfGeneratedClassesUnlessNothingRemovesThem) {
  const auto ruling = [](int64_t step_bytes, const Limit& limit = {}) {
    return name_of(verdict::rule_on_tests({.loaders = 9, .limit = limit},
                                          {.steps = 3, .step_bytes = step_bytes}, {}));
  };
  EXPECT_EQ(ruling(0), "grows");
  EXPECT_EQ(ruling(20'000), "within-budget");
  EXPECT_EQ(ruling(300'000), "grows");
  EXPECT_EQ(ruling(20'000, {Limit::Kind::kNeverEmptied}), "grows");
}

}  // namespace
}  // namespace leakloop::test
