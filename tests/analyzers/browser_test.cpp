#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analyzers/browser/cells.h"
#include "analyzers/browser/pages.h"
#include "analyzers/heap/objects.h"
#include "reports/reports.h"
#include "tests/support/heap_builder.h"
#include "tests/support/sandbox.h"

namespace leakloop::test {
namespace {

class HeapPages : public testing::Test {
 protected:
  BrowserPage page(const std::string& view, std::map<std::string, std::string> parameters = {}) {
    if (!open_) {
      bytes_ = heap_.write();
      dump_ = std::make_unique<heap::Dump>("test.hprof", bytes_, false);
      open_ = std::make_unique<browser::OpenHeap>(*dump_, classes::CodePlaces(), std::nullopt);
    }
    return browser::page_for(*open_, {view, std::move(parameters)})
        .value_or(BrowserPage{"no such page"});
  }

  BrowserPage object(Id id, std::map<std::string, std::string> parameters = {}) {
    parameters["name"] = address(id);
    return page("object", std::move(parameters));
  }

  static std::string address(Id id) { return fmt::format("0x{:x}", id); }

  static Listing listing(const BrowserPage& page, const std::string& key) {
    const auto found = std::ranges::find(page.listings, key, &Listing::key);
    return found == page.listings.end() ? Listing{"missing"} : *found;
  }

  // The texts of one column, each with its quote and its remark.
  static std::string column(const Listing& listing, size_t index = 0) {
    std::vector<std::string> texts;
    for (const BrowserRow& row : listing.rows) {
      const BrowserCell& cell = row.cells.at(index);
      texts.push_back(std::get<std::string>(cell.value) +
                      (cell.quote ? " <" + *cell.quote + ">" : "") +
                      (cell.remark.empty() ? "" : " (" + cell.remark + ")"));
    }
    return fmt::to_string(fmt::join(texts, "; "));
  }

  HeapBuilder heap_;
  std::string bytes_;
  std::unique_ptr<heap::Dump> dump_;
  std::unique_ptr<browser::OpenHeap> open_;
};

TEST_F(HeapPages, SearchTakesGlobsAndStraySpacesAndFindsClassesWithoutInstances) {
  heap_.type("com.acme.Unused");
  heap_.chain({"com.acme.Host.cache", "com.acme.Cache.entries"}, heap_.bytes(8));
  const auto found = [&](const std::string& search) {
    return column(
        listing(page("histogram", {{"search", search}, {"sort.histogram", "name"}}), "histogram"));
  };
  EXPECT_EQ(found("  acme.UNUSED\t"), "com.acme.Unused");
  EXPECT_EQ(found("com.acme.*"), "com.acme.Cache; com.acme.Host; com.acme.Unused");
  EXPECT_EQ(found("Ca?he"), "com.acme.Cache");
  EXPECT_EQ(found("com/acme/ cache"), "com.acme.Cache");
  EXPECT_EQ(found("byte[]"), "byte[]");
  EXPECT_EQ(found("*Cach"), "");
  EXPECT_EQ(listing(page("histogram", {{"search", "(\xFF"}}), "histogram").if_empty,
            "Nothing matches \"(\xFF\".");
  EXPECT_EQ(listing(page("class", {{"name", "com.acme.Unused"}}), "instances").total, 0U);
  EXPECT_EQ(page("class", {{"name", "Nope"}}).heading, "no such page");
}

TEST_F(HeapPages, InstancesComeByRetainedSizeAndEachListingHasItsOwnPages) {
  std::vector<Id> boxes(120);
  for (size_t index = 0; index < boxes.size(); ++index)
    boxes[index] = heap_.object("com.acme.Box", {{"data", heap_.bytes(8 * (index * 7 % 120))}});
  const Id array = heap_.array(boxes);
  heap_.chain({"com.acme.Host.boxes"}, array);
  const auto first_size = [&](std::map<std::string, std::string> parameters) {
    parameters["name"] = "com.acme.Box";
    return std::get<int64_t>(
        listing(page("class", parameters), "instances").rows.at(0).cells.at(2).value);
  };
  EXPECT_EQ(first_size({}), 32 + 8 * 119);
  EXPECT_EQ(first_size({{"page", "2"}}), 32 + 8 * 69);
  EXPECT_EQ(first_size({{"page", "99999999999999999999"}}), 32 + 8 * 19);
  EXPECT_EQ(first_size({{"sort.instances", "retained_bytes"}}), 32);

  const BrowserPage paged = object(array, {{"page.fields", "3"}});
  EXPECT_TRUE(column(listing(paged, "fields")).starts_with("[100]; [101]"));
  EXPECT_EQ(listing(paged, "dominated").page, 0U);
  const Listing smallest = listing(
      page("class", {{"name", "byte[]"}, {"sort.instances", "shallow_bytes"}, {"page", "2"}}),
      "instances");
  EXPECT_EQ(std::get<int64_t>(smallest.rows.at(0).cells.at(1).value), 16 + 8 * 50);
}

TEST_F(HeapPages, APathHasIndexesKeysAndSoftLinks) {
  const Id target = heap_.object("com.acme.Target");
  const Id garbage = heap_.object("com.acme.Target", {{"other", target}});
  const Id entry = heap_.object(
      "java.util.HashMap$Node",
      {{"key", heap_.string("tenant")}, {"value", heap_.reference("SoftReference", target)}});
  heap_.chain({"com.acme.Host.table"}, heap_.array({0, 0, entry, entry}));
  const BrowserPage shown = object(target);
  EXPECT_EQ(column(listing(shown, "path")),
            "class com.acme.Host (GC root); com.acme.Host.table; [2]; "
            "java.util.HashMap$Node.value; java.lang.ref.Reference.referent (soft reference)");
  EXPECT_CONTAINS(column(listing(shown, "path"), 2), "<tenant>");
  EXPECT_CONTAINS(shown.paragraphs.at(0), "only softly reachable");
  EXPECT_EQ(listing(shown, "referrers").total, 2U);
  EXPECT_EQ(column(listing(object(entry), "referrers"), 1), "[2]; [3]");
  EXPECT_CONTAINS(object(garbage).paragraphs.at(0), "It is unreachable");
  EXPECT_EQ(listing(object(garbage), "path").key, "missing");
}

TEST_F(HeapPages, ALeakedLoaderShowsEachPinWithItsOwnPath) {
  const std::array plugins{heap_.plugin(), heap_.plugin(), heap_.plugin()};
  heap_.chain({"com.acme.Host.listeners"},
              heap_.list({plugins[0].instance, plugins[1].instance, plugins[2].instance}));
  heap_.chain({"com.acme.Host.types"}, heap_.list({plugins[0].type, plugins[1].type}));
  const BrowserPage shown = object(plugins[1].loader);
  ASSERT_EQ(shown.pins.size(), 2U);
  for (const Pin& pin : shown.pins)
    EXPECT_EQ(shown.link_to(pin.path.back().node).name, address(plugins[1].loader));
  EXPECT_EQ(object(plugins[2].loader).pins.size(), 1U);
  EXPECT_CONTAINS(reports::html(page(""), {}),
                  "href=\"/object?name=" + address(plugins[0].instance));

  const Listing family = page("loaders").listings.at(0);
  EXPECT_EQ(family.title, "java.net.URLClassLoader (plugin.jar)");
  EXPECT_EQ(column(family, 2), "strong, stale; strong, stale; strong, stale");
  EXPECT_CONTAINS(reports::html(page("loaders", {{"search", "nope"}}), {}), "Nothing matches");
}

TEST_F(HeapPages, TextIsWholeOrMarkedAndNeverCutInsideACharacter) {
  const Id spaced = heap_.string("  two\n\tlines\r");
  const Id faces = heap_.chars(std::u16string(119, u'a') + u"\U0001F600" +
                               std::u16string(32646, u'b') + u"\U0001F600!");
  const Id holder = heap_.object("com.acme.Texts", {{"faces", faces}, {"spaced", spaced}});
  heap_.chain({"com.acme.Host.texts"}, holder);
  EXPECT_CONTAINS(reports::html(object(spaced), {}), "<q>  two\n\tlines\u240D</q>");
  EXPECT_CONTAINS(column(listing(object(holder), "fields"), 1), "aaa> (cut: it has 32770 chars)");
  EXPECT_TRUE(
      column(listing(object(faces), "text")).ends_with("bbb> (cut: chars 1 to 32767 of 32770)"));
  EXPECT_EQ(column(listing(object(faces, {{"page.text", "2"}}), "text")),
            " <\U0001F600!> (cut: chars 32768 to 32770 of 32770)");
  EXPECT_CONTAINS(column(listing(object(faces, {{"page.fields", "3"}}), "fields"), 1),
                  R"('a'; '\ud83d'; '\ude00'; 'b')");
  EXPECT_EQ(browser::primitive_text(hprof::Type::kChar, u'\u00E9'), "'\u00E9'");
  EXPECT_EQ(browser::primitive_text(hprof::Type::kChar, '\n'), R"('\u000a')");
}

TEST_F(HeapPages, ThreadsComeByNameWithTheirStacks) {
  const Id worker = heap_.thread("worker", {}, heap_.type("com.acme.Job"));
  heap_.root(hprof::Tag::kRootJavaFrame, heap_.object("com.acme.Local"));
  heap_.thread("acceptor");
  const Listing threads = listing(page("threads"), "threads");
  EXPECT_EQ(column(threads), "acceptor; worker");
  EXPECT_CONTAINS(threads.rows.at(1).cells.at(1).folded.at(0), "com.acme.Job.run");
  EXPECT_CONTAINS(column(listing(object(worker), "stack"), 1), "com.acme.Local");
}

}  // namespace
}  // namespace leakloop::test
