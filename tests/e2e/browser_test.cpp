// The HTML report and the heap browser, in headless Chromium.

#include <future>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "harness/serve/server.h"
#include "reports/reports.h"
#include "support/progress.h"
#include "support/text.h"
#include "tests/support/driver.h"
#include "tests/support/heap_builder.h"
#include "tests/support/sample_run.h"
#include "tests/support/shapes.h"
#include "tests/support/web_driver.h"

namespace leakloop::test {
namespace {

// WebDriver's codes for keys.
const std::string kEnter = "\uE007";
const std::string kHome = "\uE011";
const std::string kRight = "\uE014";

// Returns the URL.
std::string serve(const Sandbox& box, const std::string& arguments) {
  box.start("exec leakloop serve " + arguments, "serve.log");
  box.await_text("serve.log", "Ctrl-C");
  return std::string(lines_of(box.read("serve.log")).at(0));
}

std::string heap_with_sixty_listeners() {
  HeapBuilder heap;
  std::vector<Id> listeners(60);
  for (Id& listener : listeners) {
    listener = heap.plugin().instance;
    heap.set(listener, "label", heap.string(kHostile));
  }
  heap.chain({"com.acme.Host.listeners"}, heap.list(listeners));
  heap.thread(kHostile + std::string(200, 'W'));
  return heap.write();
}

std::string serve(const Sandbox& box) {
  box.write("heap.hprof", heap_with_sixty_listeners());
  return serve(box, "heap.hprof");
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
    EXPECT_EQ(browser_->evaluate("document.scripts.length"), "2");
    EXPECT_EQ(browser_->evaluate("document.querySelector('[style]') == null"), "true");
    // The styles apply only if the policy has their digests right.
    EXPECT_CONTAINS(browser_->evaluate("getComputedStyle(document.body).backgroundColor"),
                    is_phone() ? "rgb(13, 17, 23)" : "rgb(255, 255, 255)");
  }

  std::string text(const std::string& selector) const {
    return browser_->evaluate(fmt::format("document.querySelector('{}').textContent", selector));
  }

  void expect_on_first_screen(const std::string& selector, const std::string& part) const {
    EXPECT_CONTAINS(text(selector), part);
    EXPECT_EQ(browser_->evaluate(fmt::format(
                  "document.querySelector('{}').getBoundingClientRect().bottom <= innerHeight",
                  selector)),
              "true")
        << selector;
  }

  // By keyboard.
  void follow(const std::string& selector) const {
    const std::string before = browser_->evaluate("location.href");
    browser_->press(selector, kEnter);
    ASSERT_TRUE(browser_->eventually(
        fmt::format("location.href != {} && document.readyState == 'complete'", before)));
    expect_sound_page();
  }

  void open_file(const fs::path& name) const {
    browser_->open("file://" + (box_ / name).string());
    expect_sound_page();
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

TEST_P(Pages, TheDominatorTreeUnfoldsInPlaceByKeyboardAndOutlastsBack) {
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
  follow("tbody tr:nth-child(60) a:not(.unfold)");
  browser_->evaluate("history.back()");
  EXPECT_TRUE(browser_->eventually("location.pathname == '/dominators'"));
  EXPECT_TRUE(has_more_rows(62));
  browser_->press(".unfold", kEnter);
  EXPECT_TRUE(has_more_rows(0));
  EXPECT_CONTAINS(text("h1"), "Dominator tree");
}

TEST_P(Pages, TheDumpOfADeathOpensOnItsHolderAndMarksItsThread) {
  run_to_death(box_, "Flood static-map", kSystemJdk, "-Xmx16m");
  browser_->open(serve(box_, "death.hprof --sources " + shell_quoted(objects_sources().string())));
  expect_sound_page();
  expect_on_first_screen(".verdict", "com.acme.StaticMap.requests holds");
  expect_on_first_screen(".finding .source", "requests.put(");
  EXPECT_CONTAINS(text(".stack"), "com.acme.Flood.main");
  follow(".chain li:first-child a");
  EXPECT_CONTAINS(text("h1"), "class com.acme.StaticMap");
  follow("#fields td a");
  EXPECT_CONTAINS(text("h1"), "(size ");
  EXPECT_CONTAINS(text("#contents [data-label=key]"), "= 1");
  EXPECT_CONTAINS(text("#contents [data-label=value]"), "com.acme.Request");
  browser_->click_link("Threads");
  EXPECT_EQ(text("tbody td"), "\"flood threw the OutOfMemoryError\"");
}

TEST_P(Pages, ReferrersHaveEachReferenceAndEachLocal) {
  run_to_death(box_, "Showcase");
  const std::string url = serve(box_, "death.hprof");
  browser_->open(boost::replace_first_copy(url, "/?", "/class?name=java.lang.StringBuffer&"));
  EXPECT_CONTAINS(text("#instances q"), "twice");
  follow("#instances tbody a:not(.unfold)");
  EXPECT_CONTAINS(text("#referrers tbody"), "[4]");
  EXPECT_CONTAINS(text("#referrers tbody"), "[5]");
  EXPECT_CONTAINS(text("#roots tbody"), "a local variable of com.acme.Showcase.main");
}

TEST_P(Pages, ASearchKeepsTheSortAndFindsWhatARowShows) {
  browser_->open(serve(box_));
  browser_->click_link("Classes");
  follow("th a");
  browser_->type_and_submit("[type=search]", "acme");
  EXPECT_EQ(text("[aria-sort=ascending]"), "\"name\"");

  browser_->click_link("Loaders");
  const std::string name = text("tbody a");
  browser_->type_and_submit(
      "[type=search]", "stale " + name.substr(name.find("0x"), name.size() - 1 - name.find("0x")));
  EXPECT_EQ(browser_->evaluate(count("tbody tr")), "1");
  EXPECT_EQ(text("tbody a"), name);
}

TEST_P(Pages, EachPageOfAPartialDumpSaysSo) {
  const std::string whole = heap_with_sixty_listeners();
  box_.write("cut.hprof", whole.substr(0, whole.size() - 30));
  browser_->open(serve(box_, "cut.hprof --partial"));
  for (const char* view :
       {"Loaders", "Threads", "Classes", "Duplicates", "Dominators", "Findings"}) {
    browser_->click_link(view);
    expect_on_first_screen(".warning", "the dump is damaged");
  }
}

TEST_P(Pages, AFailedRunShowsItsCommandAndItsBatchLinksBothWays) {
  box_.write("s.yaml", launching({}) + "matrix: {KIND: [a, b]}\n");
  ASSERT_EQ(
      box_.shell("leakloop run s.yaml --out out --set 'loop.run=cp -r out seen; exit 7'").code, 4);
  open_file("out/report.html");
  expect_on_first_screen(".next", "Open the page of");
  follow(".run a");
  expect_on_first_screen(".verdict pre", "cp -r out seen; exit 7");
  expect_on_first_screen(".next", "Run this command by hand");
  follow(".menu a");
  EXPECT_EQ(browser_->evaluate(count(".run")), "2");

  // The first run has copied the batch as it was then.
  open_file("seen/report.html");
  EXPECT_CONTAINS(text(".run"), "It started at");
  EXPECT_CONTAINS(text(".run + .run .badge"), "waiting");
  follow(".run a");
  EXPECT_CONTAINS(text(".badge"), "running");
}

TEST_P(Pages, AMergedRunPointsAtNoFileThatItLacks) {
  RunResult run = sample_run();
  run.reason = "It failed (logs/0003-run.log).";
  box_.write("first/result.json", reports::json(run));
  ASSERT_EQ(box_.shell("touch first/samples.jsonl && leakloop report first --out merged").code, 1);
  open_file("merged/report.html");
  follow(".run a");
  EXPECT_CONTAINS(text("main"), "They stayed in first");
  EXPECT_LACKS(text("main"), "logs/");
  EXPECT_LACKS(text("main"), "leakloop serve");
  EXPECT_EQ(browser_->evaluate(count(".menu a")), "1");
}

TEST_P(Pages, TrendAndWatchLeadWithWhatGrowsAndWhatToDo) {
  TrendResult trend{.lead = {.samples = 3, .name = "com.acme.Order"},
                    .outcome = TrendResult::Outcome::kGrowth,
                    .tables = {{.columns = {{"name"}}, .rows = {{"com.acme.Order"}}}},
                    .curves = {{"com.acme.Order", {1, 2, 3}}}};
  open(reports::html(trend));
  expect_on_first_screen("tbody", "com.acme.Order");
  expect_on_first_screen(".next", "can name the holder");
  trend.leaks = sample_run().leaks;
  open(reports::html(trend));
  expect_on_first_screen(".finding", "Fix:");

  RunResult watch = sample_run();
  watch.command = "leakloop watch 42 --histogram";
  watch.verdict = Verdict::kInconclusive;
  watch.leaks.clear();
  watch.log_tail.clear();
  watch.targets.at(0).dumps.clear();
  watch.notes = {{NoteKind::kHeapGrowth, "com.acme.Order gains."}};
  open(reports::html(watch));
  expect_on_first_screen(".note", "com.acme.Order gains.");
  expect_on_first_screen(".verdict pre", "leakloop watch 42 --gc --dump-at");
}

TEST_P(Pages, ALeakOfObjectsHasItsPictureBesideItsLimitAndTheCap) {
  RunResult run = sample_run("com.acme.Shop.orders");
  Pin& pin = run.leaks.at(0).pins.at(0);
  pin.pile = Pile{.count = 600};
  pin.facts = PinFacts{.dumps = {{.iteration = 5, .held = 100}, {.iteration = 30, .held = 600}},
                       .limit = {.kind = Limit::Kind::kSize, .entries = 1'000'000, .size = 600},
                       .room = 900};
  open(reports::html(run));
  EXPECT_CONTAINS(text(".chart figcaption"), "What com.acme.Shop.orders held");
  EXPECT_CONTAINS(text(".chart .legend"), "its limit of 1,000,000, far above this chart");
  EXPECT_CONTAINS(text(".chart .legend"), "the heap is full at about 1,500");
  browser_->press(".chart", kHome);
  EXPECT_EQ(text(".chart b"), "\"100\"");
}

TEST_P(Pages, WordsAndCountsAreExplainedAndNamesBreakBetweenWords) {
  const std::string name =
      "org.springframework.beans.factory.support.DefaultSingletonBeanRegistry.singletonObjects."
      "andSomeMore.org.springframework.beans.factory.support";
  RunResult run = sample_run(name);
  run.leaks.at(0).freed_loaders = 76;
  open(reports::html(run));
  EXPECT_CONTAINS(text(".finding"), "That is more than the 38 that its first pin holds");
  EXPECT_CONTAINS(text(".words"), "pin One chain of references");
  EXPECT_LACKS(text(".words"), "world");
  // A part that is broken has a rectangle on each of its lines.
  const std::string heading = "document.querySelector('.finding h3')";
  const std::string lines =
      "(node => { const range = new Range(); range.selectNodeContents(node); return new "
      "Set([...range.getClientRects()].map(box => box.top)).size; })";
  EXPECT_EQ(browser_->evaluate(fmt::format("{}({}) > 1", lines, heading)), "true");
  EXPECT_EQ(browser_->evaluate(
                fmt::format("[...{}.childNodes].every(node => {}(node) <= 1)", heading, lines)),
            "true");
}

// The indexing lasts until the test lets it fail, which also ends the server.
TEST_P(Pages, ProgressShowsWhileADumpIsIndexed) {
  std::promise<std::string> url;
  std::future<std::string> server;
  std::promise<void> never_kept;
  server = std::async(std::launch::async, [&, ended = never_kept.get_future().share()] {
    const auto open = [&] {
      report_progress("linking", 1, 4);
      ended.get();
      return std::unique_ptr<browser::OpenHeap>();
    };
    return error_of([&] {
      serve_until_interrupted(open, 0, [&](const std::string& text) { url.set_value(text); });
    });
  });
  browser_->open(url.get_future().get());
  EXPECT_TRUE(browser_->eventually(
      "document.querySelector('[role=status]')?.textContent == ' linking: 25%'"));
  EXPECT_TRUE(
      browser_->eventually("performance.getEntriesByType('navigation')[0].type == 'reload'"));
  never_kept = {};
  EXPECT_CONTAINS(server.get(), "Broken promise");
}

INSTANTIATE_TEST_SUITE_P(Widths, Pages, testing::Values(390, 1280));

TEST(Serve, OpensARunOnItsFindingsWithItsLoadersInOrderOfAge) {
  const Sandbox box;
  const Ran ran = run_scenario(
      box, scenario_for(box, {.call = "Runtime.getRuntime().addShutdownHook(new Thread() {});"}));
  ASSERT_EQ(ran.code, 1) << ran.log();
  EXPECT_CONTAINS(box.read("out/report.html"), "class=\"bar growing\"");
  EXPECT_CONTAINS(box.shell("leakloop serve out --target nope").err, "has no target \"nope\"");
  const std::string url = serve(box, "out");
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
