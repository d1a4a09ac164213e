// The HTML report and the heap browser, in headless Chromium.

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "reports/reports.h"
#include "support/text.h"
#include "tests/support/heap_builder.h"
#include "tests/support/sample_run.h"
#include "tests/support/web_driver.h"

namespace leakloop::test {
namespace {

class Browser : public testing::Test {
 protected:
  void SetUp() override {
    REQUIRE_TOOL(box_.shell("command -v chromedriver").code == 0, "Chromium");
  }

  void expect_readable(const WebDriver& browser, const std::string& page, int width) const {
    browser.set_width(width);
    browser.open("file://" + box_.write("report.html", page).string());
    EXPECT_EQ(browser.evaluate("innerWidth"), std::to_string(width));
    EXPECT_EQ(browser.evaluate("document.documentElement.scrollWidth <= innerWidth"), "true");
    EXPECT_EQ(browser.evaluate("document.scripts.length"), "0");
    EXPECT_EQ(browser.evaluate("performance.getEntriesByType('resource').length"), "0");
    EXPECT_EQ(browser.evaluate("document.querySelector('polyline').getBBox().width > 0"), "true");
    EXPECT_CONTAINS(browser.evaluate("document.querySelector('main').firstElementChild.className"),
                    "verdict leak");
  }

  // Serves a heap with sixty listeners, and returns its URL.
  std::string serve() const {
    HeapBuilder heap;
    std::vector<Id> listeners(60);
    for (Id& listener : listeners) {
      listener = heap.plugin().instance;
      heap.set(listener, "label", heap.string(kHostile));
    }
    heap.chain({"com.acme.Host.listeners"}, heap.list(listeners));
    box_.write("heap.hprof", heap.write());
    box_.start("exec leakloop serve heap.hprof", "serve.log");
    box_.await_text("serve.log", "Ctrl-C");
    return std::string(lines_of(box_.read("serve.log")).at(0));
  }

  Sandbox box_;
};

TEST_F(Browser, ALongRunFitsANarrowScreenInLightAndDark) {
  const std::string page = reports::html(sample_run(std::string(120, 'W'), 100'000));
  const std::string background = "getComputedStyle(document.body).backgroundColor";
  const WebDriver light(box_);
  expect_readable(light, page, 340);
  EXPECT_CONTAINS(light.evaluate(background), "rgb(255, 255, 255)");
  const WebDriver dark(box_, "--force-dark-mode");
  expect_readable(dark, page, 1200);
  EXPECT_CONTAINS(dark.evaluate(background), "rgb(13, 17, 23)");
}

TEST_F(Browser, HostileNamesStayTextInAMatrixAndAComparison) {
  const RunResult run = sample_run(kHostile);
  const WebDriver browser(box_);
  for (const std::string& page :
       {reports::html(Batch{kHostile, {{"a", run}}}), reports::html(compare(run, run))}) {
    expect_readable(browser, page, 340);
    EXPECT_CONTAINS(browser.evaluate("document.querySelector('h1').innerText"), "<script>alert(1)");
  }
}

TEST_F(Browser, TheHeapCanBeClickedThrough) {
  const WebDriver browser(box_);
  const auto rows = [&] { return browser.evaluate("document.querySelectorAll('tr').length - 1"); };
  const auto text = [&] { return browser.evaluate("document.body.innerText"); };
  browser.open(serve());
  browser.click_link("histogram");
  browser.type_and_submit("[type=search]", "ACME.plug");
  EXPECT_EQ(rows(), "1");
  browser.click_link("com.acme.Plugin");
  EXPECT_EQ(rows(), "50");
  browser.click_link("next page");
  EXPECT_EQ(rows(), "10");
  browser.click_link("com.acme.Plugin");
  EXPECT_CONTAINS(text(), "com.acme.Host.listeners");
  browser.click_link("alert");
  EXPECT_CONTAINS(text(), "Strong referrers\\nthrough\\tobject\\ncom.acme.Plugin.label");
  EXPECT_EQ(browser.evaluate("document.scripts.length"), "0");

  const std::string shared = browser.evaluate("location.href");
  for (const auto& [view, sign] :
       {std::pair("dominators", "class com.acme.Host"), std::pair("loaders", "strong, stale"),
        std::pair("duplicates", "com.acme.Plugin")}) {
    browser.click_link(view);
    EXPECT_CONTAINS(text(), sign);
  }
  EXPECT_CONTAINS(box_.shell("curl -fsS " + shared).out, "com.acme.Plugin.label");
}

TEST_F(Browser, TheHeapNeedsTheTokenAndALoopbackName) {
  const std::string url = serve();
  const auto status = [&](const std::string& arguments) {
    return box_.shell("curl -s -o /dev/null -w '%{http_code}' " + arguments).out;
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
