// The heap browser's reading of collections and values, against what real JVMs print of them.

#include "analyzers/browser/contents.h"

#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analyzers/browser/cells.h"
#include "analyzers/heap/objects.h"
#include "support/text.h"
#include "tests/support/shapes.h"

namespace leakloop::test {
namespace {

class Showcase : public testing::TestWithParam<int> {
 protected:
  void SetUp() override {
    REQUIRE_TOOL(!jdk_home(GetParam()).empty(), fmt::format("JDK {}", GetParam()));
    printed_ = run_to_death(box_, "Showcase", GetParam()).out;
    dump_ = heap::Dump::open(box_ / "death.hprof");
    heap_ = std::make_unique<browser::OpenHeap>(*dump_, classes::CodePlaces(), std::nullopt);
  }

  heap::NodeId static_field(std::string_view name) const {
    const heap::ClassTable& classes = heap_->graph.classes();
    const std::vector<heap::Field> fields =
        classes.statics(classes.first_named("com.acme.Showcase"));
    return heap_->graph.find(std::ranges::find(fields, name, &heap::Field::name)->value);
  }

  std::vector<std::string> entries_of(const browser::Contents& contents) const {
    const heap::Graph& graph = heap_->graph;
    const auto text = [&](heap::NodeId node) {
      return node == heap::kNull ? "null" : read_string(graph, node);
    };
    std::vector<std::string> texts;
    texts.reserve(contents.entries.size());
    for (const browser::Contents::Entry& entry : contents.entries)
      texts.push_back(text(key_of(graph, entry)) +
                      (contents.is_map ? "=" + text(value_of(graph, entry)) : "") + " ");
    return texts;
  }

  Sandbox box_;
  std::string printed_;
  std::unique_ptr<heap::Dump> dump_;
  std::unique_ptr<browser::OpenHeap> heap_;
};

TEST_P(Showcase, CollectionsReadAsTheyIterate) {
  const heap::Graph& graph = heap_->graph;
  const std::vector<heap::NodeId> collections = list_elements(graph, static_field("collections"));
  ASSERT_GE(collections.size(), 30U);
  const std::vector<std::string_view> lines = lines_of(printed_);
  for (size_t index = 0; index < collections.size(); ++index) {
    const std::string& type = graph.type_of(collections[index]).name;
    const browser::Contents contents =
        browser::contents_of(graph, collections[index], 50).value_or(browser::Contents());
    const std::vector<std::string> entries = entries_of(contents);
    EXPECT_EQ(contents.size, std::ranges::count(lines.at(index), ' ')) << type;
    for (const std::string& entry : entries) EXPECT_CONTAINS(lines.at(index), entry) << type;
    // Some tables are iterated from their end, which is no order that a reader would miss.
    if (std::set<std::string>{"java.util.Hashtable", "java.util.Properties",
                              "java.util.WeakHashMap"}
            .contains(type))
      continue;
    EXPECT_EQ(fmt::to_string(fmt::join(entries, "")), lines.at(index)) << type;
  }
}

TEST_P(Showcase, ValuesHavePreviews) {
  const std::span<const heap::NodeId> values = heap_->graph.slots(static_field("values"));
  EXPECT_EQ(browser::object_cell(*heap_, values[0]).quote, "so far");
  EXPECT_EQ(browser::object_cell(*heap_, values[1]).remark, "= DAYS");
  EXPECT_EQ(browser::object_cell(*heap_, values[2]).remark, "= 2.5");
  EXPECT_EQ(browser::object_cell(*heap_, values[3]).remark, "= 7");
  EXPECT_EQ(browser::object_cell(*heap_, static_field("WORDS")).remark, "size 5");
}

INSTANTIATE_TEST_SUITE_P(OnEachJdk, Showcase, testing::Values(8, 17, 25),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace leakloop::test
