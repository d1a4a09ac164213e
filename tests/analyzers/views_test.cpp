#include "analyzers/views/views.h"

#include "reports/reports.h"
#include "tests/support/heap_builder.h"
#include "tests/support/sandbox.h"

namespace leakloop::test {
namespace {

// Two plugins in a list, a third held softly, and a cache of ten arrays.
std::string sample_heap() {
  HeapBuilder heap;
  heap.chain({"com.acme.Host.listeners"},
             heap.list({heap.plugin().instance, heap.plugin().instance}));
  heap.chain({"com.acme.Host.soft"}, heap.reference("SoftReference", heap.plugin(false).instance));
  std::vector<Id> buffers(20);
  for (Id& buffer : buffers) buffer = heap.bytes(100'000);
  heap.chain({"com.acme.Host.cache", "com.acme.Cache.entries"}, heap.list(buffers));
  return heap.write();
}

class Views : public testing::Test {
 protected:
  static std::vector<Datum> row_with(const Table& table, const std::string& name) {
    for (const std::vector<Datum>& row : table.rows) {
      if (std::ranges::count(row, Datum(name)) > 0) return row;
    }
    return {};
  }
  static int64_t number(const Datum& datum) { return std::get<int64_t>(datum); }
  static std::string text(const views::Tables& tables) {
    return reports::terminal(tables, reports::Colour::kOff);
  }

  LoadedHeap heap_{sample_heap()};
  heap::Roots roots_{heap_.graph};
  heap::DominatorTree tree_{heap_.graph, roots_.nodes()};
};

TEST_F(Views, HistogramCountsShallowAndRetainedSizes) {
  const Table classes =
      views::histogram(heap_.graph, tree_, views::Grouping::kClass, SIZE_MAX).at(0);
  EXPECT_EQ(number(row_with(classes, "com.acme.Plugin").at(0)), 3);
  const std::vector<Datum> cache = row_with(classes, "com.acme.Cache");
  EXPECT_EQ(number(cache.at(1)), 16);
  EXPECT_EQ(number(cache.at(2)), 16 + 16 + (16 + 20 * 4) + 20 * 100'016);

  const Table packages =
      views::shallow_histogram(heap_.dump, views::Grouping::kPackage, SIZE_MAX).at(0);
  EXPECT_EQ(number(row_with(packages, "com.acme").at(0)), 4);
  EXPECT_EQ(views::histogram(heap_.graph, tree_, views::Grouping::kLoader, 1).at(0).left_out, 3);
}

TEST_F(Views, LoadersFormATreeWithTotalsByType) {
  const views::Tables tables = views::loaders(heap_.graph, tree_, SIZE_MAX);
  ASSERT_EQ(tables.at(0).rows.size(), 4U);
  EXPECT_EQ(number(row_with(tables[0], "strong, stale").at(0)), 1);
  EXPECT_EQ(number(row_with(tables[0], "not strong").at(3)), 0);
  EXPECT_EQ(number(row_with(tables[1], "java.net.URLClassLoader").at(0)), 3);
}

TEST_F(Views, DuplicatesNameTheirFamily) {
  EXPECT_EQ(views::duplicates(heap_.graph, 10).at(0).rows,
            (std::vector<std::vector<Datum>>{
                {int64_t{3}, "com.acme.Plugin", "java.net.URLClassLoader (plugin.jar)"}}));
}

TEST_F(Views, DominatorsPointAtTheAccumulationPoint) {
  const views::Tables tables = views::dominators(heap_.graph, roots_, tree_, 5, 3);
  ASSERT_EQ(tables.at(0).rows.size(), 1U);
  EXPECT_CONTAINS(std::get<std::string>(tables[0].rows[0][2]), "java.lang.Object[]");
  EXPECT_CONTAINS(std::get<std::string>(tables[0].rows[0][3]),
                  "com.acme.Host.cache -> com.acme.Cache.entries");
  EXPECT_CONTAINS(std::get<std::string>(tables.at(1).rows.at(0).back()), "class com.acme.Host");
}

TEST_F(Views, PathsAreMergedAndCountTheChosenReferences) {
  const std::string strong = text(views::paths(heap_.graph, roots_, "com.acme.Plugin", {}, 10));
  EXPECT_CONTAINS(strong, "2 of 3 objects reached");
  EXPECT_CONTAINS(strong, "2    com.acme.Host.listeners");
  const std::array soft{heap::Strength::kSoft};
  EXPECT_CONTAINS(text(views::paths(heap_.graph, roots_, "Plugin", soft, 10)),
                  "1    com.acme.Host.soft");
  EXPECT_CONTAINS(error_of([&] { views::paths(heap_.graph, roots_, "Nope", {}, 10); }),
                  "has no class Nope");
}

}  // namespace
}  // namespace leakloop::test
