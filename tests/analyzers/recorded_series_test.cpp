// The verdict on series that were recorded from real Gradle daemons and Tomcat.

#include <boost/algorithm/string.hpp>

#include "support/text.h"
#include "tests/support/fake_jvm.h"
#include "tests/support/sandbox.h"

namespace leakloop::test {
namespace {

// How the loaders that pile up were held, as dumps showed.
enum class Held : uint8_t {
  kStrongly,
  kSoftly,
  kByPassingThreads,  // Each in a ThreadLocal of a thread that ends.
  kSoftlyButForPassingThreads,
  kBuildSrcStrongly,  // The script loaders beside them are held softly.
};

struct Recording {
  std::string name;
  Held held;
  std::string_view verdict;
  std::string note;
  int daemon_ends_at = -1;
  bool leaves_dump = false;
};

using enum Held;
const std::vector<Recording> kRecordings{
    {"gradle-healthy", kStrongly, "pass"},
    {"gradle-healthy-jdk17", kStrongly, "pass"},
    {"gradle-healthy-jdk8", kStrongly, "pass"},
    {"gradle-script-edit", kSoftly, "pass", "soft-only"},
    {"gradle-script-edit-small-heap", kSoftly, "pass", "soft-only"},
    {"gradle-script-edit-softref0", kStrongly, "pass"},
    {"gradle-buildsrc-edit", kSoftly, "pass", "soft-only"},
    {"gradle-buildsrc-edit-softref0", kStrongly, "pass"},
    {"gradle-kts-edit", kSoftly, "pass", "soft-only"},
    {"gradle-buildsrc-edit-leak", kBuildSrcStrongly, "leak", "soft-only"},
    {"gradle-leak", kStrongly, "leak"},
    {"gradle-fixed", kStrongly, "pass"},
    {"gradle-leak-static", kStrongly, "leak"},
    {"gradle-task-threadlocal", kByPassingThreads, "pass", "bounded"},
    {"gradle-groovy-threadlocal", kSoftlyButForPassingThreads, "pass", "soft-only"},
    {"gradle-groovy-fixed", kSoftly, "pass", "soft-only"},
    {"gradle-class-leak", kStrongly, "pass", "class-growth"},
    {"gradle-leak-small-metaspace", kStrongly, "inconclusive", "", 12},
    {"gradle-leak-small-metaspace", kStrongly, "leak", "", 12, true},
    {"gradle-groovy-fixed-small-metaspace", kSoftly, "inconclusive", "", 19},
    {"gradle-groovy-fixed-small-metaspace", kSoftly, "inconclusive", "soft-only", 19, true},
    {"tomcat-healthy", kStrongly, "pass"},
    {"tomcat-healthy-jsp-jdk17", kStrongly, "pass"},
    {"tomcat-healthy-concurrent-gc", kSoftly, "pass", "bounded"},
    {"tomcat-leak", kStrongly, "leak"},
    {"tomcat-leak-every-5th", kStrongly, "leak"},
    {"tomcat-threadlocal", kByPassingThreads, "pass", "bounded"},
    {"tomcat-pinned-once", kStrongly, "pass", "bounded"},
};

std::map<int, LoaderCounts> read_series(const std::string& name) {
  const std::string text =
      read_input(source_dir() / "tests/data/series" / (name + ".csv"), 1 << 20);
  std::map<int, LoaderCounts> series;
  for (const std::string_view line : lines_of(text)) {
    std::vector<std::string> cells;
    boost::algorithm::split(cells, line, boost::is_any_of(","));
    if (cells[0] == "iteration" || cells[1] == "metaspace") continue;
    series[std::stoi(cells[0])][cells[1]] = {std::stoi(cells[2]), std::stoll(cells[3]),
                                             std::stoll(cells[4])};
  }
  return series;
}

// Past its end, a series repeats its last ten samples: higher each time, unless it ever fell.
LoaderCounts replay(const std::map<int, LoaderCounts>& series, int iteration) {
  const int last = series.rbegin()->first;
  if (iteration <= last) return series.lower_bound(iteration)->second;
  LoaderCounts counts = replay(series, iteration - 10);
  for (auto& [type, count] : counts) {
    bool fell = false;
    for (int i = last - 15; i < last; ++i) {
      fell = fell || loaders_of(series.at(i + 1), type) < loaders_of(series.at(i), type);
    }
    if (fell) continue;
    count.loaders += loaders_of(series.at(last), type) - loaders_of(series.at(last - 10), type);
    count.classes += series.at(last).at(type).classes - series.at(last - 10).at(type).classes;
  }
  return counts;
}

class RecordedSeries : public testing::TestWithParam<Recording> {};

TEST_P(RecordedSeries, GetsTheRightVerdict) {
  const Recording& recording = GetParam();
  const std::map<int, LoaderCounts> series = read_series(recording.name);
  FakeJvm jvm;
  jvm.counts = [&](int iteration) {
    LoaderCounts counts = replay(series, iteration);
    // Before the first reload, Tomcat had its manager's loader and one of the app.
    if (iteration == 0 && recording.name.starts_with("tomcat")) {
      counts["org.apache.catalina.loader.ParallelWebappClassLoader"].loaders = 2;
    }
    return counts;
  };
  jvm.strong = [&](const std::string& type, int iteration) {
    const int all = loaders_of(replay(series, iteration), type);
    if (recording.held == kStrongly || recording.held == kByPassingThreads) return all;
    if (recording.held == kBuildSrcStrongly && contains(type, "Instrumenting")) return all;
    return std::min(all, recording.held == kSoftlyButForPassingThreads ? 7 : 3);
  };
  jvm.adjust_family = [&](Family& family) {
    Pin& pin = family.pins[0];
    pin.threads_may_end =
        recording.held == kByPassingThreads || recording.held == kSoftlyButForPassingThreads;
    for (int index = 0; index < pin.loaders; ++index) pin.threads[jvm.iteration - index] = 1;
  };
  jvm.dies_at = recording.daemon_ends_at;
  jvm.dies_of_metaspace = true;
  jvm.leaves_dump = recording.leaves_dump;

  const verdict::Judgement judgement = jvm.run();
  EXPECT_EQ(name_of(judgement.verdict), recording.verdict) << judgement.reason;
  if (recording.note.empty() && recording.verdict == "pass") {
    EXPECT_EQ(jvm.dumps, 0);
    EXPECT_EQ(jvm.iteration, 30);
  }
  EXPECT_CONTAINS(note_kinds(judgement), recording.note);
  EXPECT_EQ(contains(note_kinds(judgement), "class-growth"), recording.note == "class-growth");
}

INSTANTIATE_TEST_SUITE_P(All, RecordedSeries, testing::ValuesIn(kRecordings), [](const auto& each) {
  return identifier(each.param.name + (each.param.leaves_dump ? "-with-dump" : ""));
});

}  // namespace
}  // namespace leakloop::test
