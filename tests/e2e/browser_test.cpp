// The HTML report and the heap browser, in headless Chromium.

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "reports/reports.h"
#include "support/text.h"
#include "tests/support/driver.h"
#include "tests/support/heap_builder.h"
#include "tests/support/sample_run.h"
#include "tests/support/web_driver.h"

namespace leakloop::test {
namespace {

// WebDriver's codes for keys.
const std::string kEnter = "\uE007";
const std::string kHome = "\uE011";
const std::string kRight = "\uE014";

// Serves a heap with sixty listeners, and returns its URL.
std::string serve(const Sandbox& box) {
  HeapBuilder heap;
  std::vector<Id> listeners(60);
  for (Id& listener : listeners) {
    listener = heap.plugin().instance;
    heap.set(listener, "label", heap.string(kHostile));
  }
  heap.chain({"com.acme.Host.listeners"}, heap.list(listeners));
  heap.thread(kHostile + std::string(200, 'W'));
  box.write("heap.hprof", heap.write());
  box.start("exec leakloop serve heap.hprof", "serve.log");
  box.await_text("serve.log", "Ctrl-C");
  return std::string(lines_of(box.read("serve.log")).at(0));
}

// A phone in the dark, and a desk in the light.
class Pages : public testing::TestWithParam<int> {
 protected:
  void SetUp() override {
    REQUIRE_TOOL(box_.shell("command -v chromedriver").code == 0, "Chromium");
    browser_ = std::make_unique<WebDriver>(
        box_, is_phone() ? "--force-dark-mode" : "--disable-extensions");
    browser_->set_width(GetParam());
  }

  static bool is_phone() { return GetParam() < 500; }

  void open(const std::string& page) const {
    browser_->open("file://" + box_.write("page.html", page).string());
    expect_sound_page();
    EXPECT_EQ(browser_->evaluate("performance.getEntriesByType('resource').length"), "0");
  }

  void expect_sound_page() const {
    EXPECT_EQ(browser_->evaluate("innerWidth"), std::to_string(GetParam()));
    EXPECT_EQ(browser_->evaluate("document.documentElement.scrollWidth <= innerWidth"), "true")
        << text("h1");
    EXPECT_EQ(browser_->evaluate("document.scripts.length"), "1");
    EXPECT_EQ(browser_->evaluate("document.querySelector('[style]') == null"), "true");
    // The styles apply only if the policy has their digests right.
    EXPECT_CONTAINS(browser_->evaluate("getComputedStyle(document.body).backgroundColor"),
                    is_phone() ? "rgb(13, 17, 23)" : "rgb(255, 255, 255)");
  }

  std::string text(const std::string& selector) const {
    return browser_->evaluate(fmt::format("document.querySelector('{}').textContent", selector));
  }

  static std::string count(const std::string& selector) {
    return fmt::format("document.querySelectorAll('{}').length", selector);
  }

  Sandbox box_;
  std::unique_ptr<WebDriver> browser_;
};

TEST_P(Pages, AReportOpensWithItsFindingAndItsValuesCanBeRead) {
  open(reports::html(sample_run("host", 40)));
  EXPECT_EQ(browser_->evaluate(
                "document.querySelector('.finding .source').getBoundingClientRect().bottom < 500"),
            "true");
  EXPECT_EQ(text(".chart b"), "\"40.0 MiB\"");
  browser_->press(".chart", kHome + kRight + kRight);
  EXPECT_EQ(text(".chart .readout"), "\"At iteration 2:\"");
  EXPECT_EQ(text(".chart b"), "\"2.0 MiB (2,097,152 B)\"");
  browser_->point_at(".chart .plot", is_phone() ? "touch" : "mouse");
  EXPECT_EQ(text(".chart .readout"), "\"At iteration 30:\"");
  EXPECT_EQ(text(".chart .dump"), "\"30\"");

  EXPECT_EQ(browser_->evaluate(count(".bar.growing")), "40");
  browser_->press(".lives", kHome + kRight);
  EXPECT_CONTAINS(text(".lives .readout"),
                  "host of iteration 2, never gone: held by a pin that grows");
  browser_->point_at(".bar", is_phone() ? "touch" : "mouse");
  EXPECT_CONTAINS(text(".lives .readout"), "host of iteration 1,");
  EXPECT_CONTAINS(text("main"), "leakloop serve host");
}

TEST_P(Pages, HostileAndLongNamesStayTextInEveryReport) {
  const std::string name = kHostile + std::string(120, 'W');
  RunResult run = sample_run(name, 100'000);
  for (int index = 0; index < 1000; ++index) {
    run.leaks[0].pins.push_back(run.leaks[0].pins[0]);
    run.leaks[0].pins.back().fingerprint = std::to_string(index);
    run.leaks[0].pins.back().suspect += std::to_string(index);
  }
  open(reports::html(run));
  EXPECT_EQ(browser_->evaluate(count(".finding")), "1001");
  browser_->press(".lives", kHome);
  EXPECT_CONTAINS(text(".lives .readout"), "<script>alert(1)");
  EXPECT_EQ(browser_->evaluate("(document.body.appendChild(document.createElement('script')).text "
                               "= 'window.ran = 1', window.ran)"),
            "null");

  run = sample_run(name);
  const Table table{.columns = {{"slope", Column::Kind::kRate}, {"name"}}, .rows = {{1.0, name}}};
  for (const std::string& page :
       {reports::html(Batch{name, {{"a", run}}}),
        reports::html(compare(run, run), {name, name}, {name, name}),
        reports::html(Analysis{.file = name, .leaks = run.leaks}),
        reports::html(TrendResult{.lead = {.name = name},
                                  .outcome = TrendResult::Outcome::kGrowth,
                                  .tables = {table},
                                  .curves = {{name, {1, 2, 3}}}})}) {
    open(page);
    EXPECT_CONTAINS(text(".verdict"), "<script>alert(1)");
  }
}

TEST_P(Pages, AComparisonShowsWhatIsSolvedAndLinksToItsRuns) {
  RunResult after = sample_run();
  after.verdict = after.targets.at(0).verdict = Verdict::kPass;
  after.leaks.clear();
  box_.write("old #1/report.html", reports::html(sample_run()));
  open(reports::html(compare(sample_run(), after), {"old #1", "old #1"}, {"new", "new"}));
  EXPECT_CONTAINS(text(".finding.solved h3"), "solved");
  EXPECT_LACKS(text(".finding"), "Fix:");
  browser_->click_link("before");
  EXPECT_CONTAINS(text("h1"), "leak");
}

TEST_P(Pages, TheHeapOpensOnItsFindingsAndCanBeClickedThrough) {
  browser_->open(serve(box_));
  expect_sound_page();
  EXPECT_CONTAINS(text(".finding h3"), "com.acme.Host.listeners");
  browser_->click_link("java.net.URLClassLoader");
  expect_sound_page();
  EXPECT_CONTAINS(text(".finding .suspect"), "com.acme.Host.listeners");

  browser_->click_link("Classes");
  browser_->type_and_submit("[type=search]", " ACME.plug* ");
  EXPECT_EQ(browser_->evaluate(count("tbody tr")), "1");
  browser_->click_link("com.acme.Plugin");
  EXPECT_EQ(browser_->evaluate(count("#instances tbody tr")), "50");
  browser_->click_link("next");
  EXPECT_EQ(browser_->evaluate(count("#instances tbody tr")), "10");
  browser_->click_link("retained bytes");
  EXPECT_EQ(text("#instances [aria-sort=ascending]"), "\"retained bytes\"");
  browser_->click_link("com.acme.Plugin @");
  expect_sound_page();
  EXPECT_CONTAINS(text("#fields q"), "<script>alert(1)");
  EXPECT_CONTAINS(box_.shell("curl -fsS " + browser_->evaluate("location.href")).out,
                  "com.acme.Host.listeners");

  for (const auto& [view, sign] :
       {std::pair("Loaders", "strong, stale"), std::pair("Threads", "alert(1)"),
        std::pair("Duplicates", "com.acme.Plugin")}) {
    browser_->click_link(view);
    expect_sound_page();
    EXPECT_CONTAINS(text("tbody"), sign);
  }
}

TEST_P(Pages, TheDominatorTreeUnfoldsInPlaceByKeyboard) {
  browser_->open(serve(box_));
  browser_->click_link("Dominators");
  expect_sound_page();
  const int top = std::stoi(browser_->evaluate(count("tbody tr")));
  const auto has_more_rows = [&](int more) {
    return browser_->eventually(fmt::format("{} == {}", count("tbody tr"), top + more));
  };
  // These are the class, its list, and the list's array of sixty.
  for (const auto& [row, more] : {std::pair(1, 1), std::pair(2, 2), std::pair(3, 53)}) {
    browser_->press(fmt::format("tbody tr:nth-child({}) .unfold", row), kEnter);
    ASSERT_TRUE(has_more_rows(more)) << text("tbody");
  }
  browser_->press(".more", kEnter);
  EXPECT_TRUE(has_more_rows(62));
  browser_->press(".unfold", kEnter);
  EXPECT_TRUE(has_more_rows(0));
  EXPECT_CONTAINS(text("h1"), "Dominator tree");
}

INSTANTIATE_TEST_SUITE_P(Widths, Pages, testing::Values(390, 1280));

TEST(Serve, OpensARunOnItsFindingsWithItsLoadersInOrderOfAge) {
  const Sandbox box;
  const Ran ran = run_scenario(
      box, scenario_for(box, {.call = "Runtime.getRuntime().addShutdownHook(new Thread() {});"}));
  ASSERT_EQ(ran.code, 1) << ran.log();
  EXPECT_CONTAINS(box.read("out/report.html"), "class=\"bar growing\"");
  EXPECT_CONTAINS(box.shell("leakloop serve out --target nope").err, "has no target \"nope\"");
  box.start("exec leakloop serve out", "serve.log");
  box.await_text("serve.log", "Ctrl-C");
  const std::string url(lines_of(box.read("serve.log")).at(0));
  const std::string findings = box.shell("curl -fsS " + url).out;
  EXPECT_CONTAINS(findings, "addShutdownHook");
  EXPECT_CONTAINS(findings, "href=\"/object?name=0x");
  EXPECT_EQ(box.shell("curl -fsS " + boost::replace_first_copy(url, "/?", "/loaders?") +
                      " | grep -o 'of iteration [0-9]*' | head -n 3")
                .out,
            "of iteration 1\nof iteration 2\nof iteration 3\n");
  EXPECT_CONTAINS(box.shell("rm out/dumps/*.hprof && leakloop serve out").err,
                  "holds no heap dump");
}

TEST(Serve, NeedsTheTokenAndALoopbackName) {
  const Sandbox box;
  const std::string url = serve(box);
  const auto status = [&](const std::string& arguments) {
    return box.shell("curl -s -o /dev/null -w '%{http_code}' " + arguments).out;
  };
  const std::string base = url.substr(0, url.find("/?"));
  EXPECT_TRUE(url.starts_with("http://127.0.0.1:"));
  EXPECT_EQ(status(url), "200");
  EXPECT_EQ(status(base), "403");
  EXPECT_EQ(status(url + "0"), "403");
  EXPECT_EQ(status("-H 'Host: attacker.example' " + url), "403");
  EXPECT_EQ(status(shell_quoted(base + "/object" + url.substr(base.size() + 1) + "&name=0x1")),
            "404");
  EXPECT_EQ(status(boost::replace_first_copy(url, "127.0.0.1", "127.0.0.2")), "000");
}

}  // namespace
}  // namespace leakloop::test
