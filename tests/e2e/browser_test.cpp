// The HTML report, as headless Chromium lays it out.

#include <unistd.h>

#include <fmt/core.h>

#include "reports/reports.h"
#include "tests/support/sample_run.h"
#include "tests/support/sandbox.h"

namespace leakloop::test {
namespace {

class Browser : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_TOOL(box_.shell("command -v chromium").code == 0, "Chromium"); }

  // The report has no script, so a frame of the given width around it takes the measurements.
  std::string measure(const std::string& page, int width, const std::string& flags = "") const {
    box_.write("report.html", page);
    box_.write("frame.html", fmt::format(R"html(<iframe src=report.html width={} onload="
        const page = this.contentDocument, root = page.documentElement;
        const lines = [...page.querySelectorAll('polyline')].filter(line => line.getBBox().width > 0);
        document.title = ['fits=' + (root.scrollWidth <= root.clientWidth), 'scripts=' + page.scripts.length,
          'drawn=' + (lines.length > 0), 'page=' + getComputedStyle(page.body).backgroundColor,
          'first=' + page.querySelector('.badge').textContent].join(' ')"></iframe>)html",
                                         width));
    const std::string dom =
        box_.shell(fmt::format(
                       "chromium --headless --disable-gpu --disable-quic --no-first-run "
                       "--disable-background-networking --disable-component-update --disable-sync "
                       "--allow-file-access-from-files --user-data-dir=profile {} {} --dump-dom "
                       "frame.html",
                       geteuid() == 0 ? "--no-sandbox" : "", flags))
            .out;
    return dom.substr(0, dom.find("</title>"));
  }

  Sandbox box_;
};

TEST_F(Browser, ALongRunFitsANarrowScreenInLightAndDark) {
  const std::string page = reports::html(sample_run(std::string(120, 'W'), 100'000));
  EXPECT_CONTAINS(measure(page, 340),
                  "fits=true scripts=0 drawn=true page=rgb(255, 255, 255) first=leak");
  EXPECT_CONTAINS(measure(page, 1200, "--force-dark-mode"),
                  "fits=true scripts=0 drawn=true page=rgb(13, 17, 23)");
}

TEST_F(Browser, HostileNamesStayTextInAMatrixAndAComparison) {
  const RunResult run = sample_run(kHostile);
  EXPECT_CONTAINS(measure(reports::html(Batch{kHostile, {{"a", run}}}), 340),
                  "fits=true scripts=0 drawn=true");
  EXPECT_CONTAINS(measure(reports::html(compare(run, run)), 340), "fits=true scripts=0 drawn=true");
}

}  // namespace
}  // namespace leakloop::test
