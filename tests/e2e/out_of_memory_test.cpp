// `analyze` on the dumps that real JVMs write as they die, and on those of living ones.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "support/text.h"
#include "tests/support/shapes.h"

namespace leakloop::test {
namespace {

class OneDump : public testing::Test {
 protected:
  nlohmann::json analyzed(int exit_code) {
    const std::string command =
        "leakloop analyze death.hprof --sources " + shell_quoted(objects_sources().string());
    const Finished finished = box_.shell(command);
    text_ = finished.out;
    EXPECT_EQ(finished.code, exit_code) << finished.out << finished.err;
    return nlohmann::json::parse(box_.shell(command + " --json").out);
  }

  Sandbox box_;
  std::string text_;
};

struct FatalShape {
  std::string name;
  std::string type;  // The class in com.acme that has the line.
  std::string suspect;
};

struct Death {
  FatalShape shape;
  int jdk = 0;
  std::string collector;
};

const std::vector<FatalShape> kFatalShapes{
    {"static-map", "StaticMap", "StaticMap.requests"},
    {"tenant-logs", "TenantLogs", "TenantLogs$Tenant.log"},
    {"cached-sessions", "CachedSessions", "CachedSessions$Session.history"},
    {"thread-local-list", "ThreadLocalList", "ThreadLocalList.trail"},
    {"stuck-executor", "StuckExecutor", "StuckExecutor.mailer"},
    {"huge-request", "HugeRequest", "HugeRequest.handle"},
    {"open-orders", "OpenOrders", "OpenOrders.open"},
    {"lists-in-map", "ListsInMap", "ListsInMap.byWeekday"},
    {"listeners", "Listeners", "Listeners.listeners"},
    {"chain", "Chain", "Chain.newest"}};

std::vector<Death> deaths_on(const std::vector<std::pair<int, std::string>>& jvms) {
  std::vector<Death> deaths;
  for (const auto& [jdk, collector] : jvms) {
    for (const FatalShape& shape : kFatalShapes) deaths.push_back({shape, jdk, collector});
  }
  return deaths;
}

class Deaths : public OneDump, public testing::WithParamInterface<Death> {};

TEST_P(Deaths, NameTheHolderItsLineAndTheThread) {
  const auto& [shape, jdk, collector] = GetParam();
  REQUIRE_TOOL(!jdk_home(jdk).empty(), fmt::format("JDK {}", jdk));
  run_to_death(box_, fmt::format("Flood {} ring", shape.name), jdk,
               fmt::format("-Xmx48m -XX:+Use{}GC", collector));
  const nlohmann::json result = analyzed(1);
  ASSERT_EQ(result.at("findings").size(), 1U) << text_;
  const nlohmann::json& finding = result.at("findings").at(0);
  EXPECT_EQ(finding.at("kind"), "objects");
  EXPECT_EQ(finding.at("suspect"), "com.acme." + shape.suspect) << text_;
  EXPECT_GT(finding.at("heap_bytes"), 12 << 20) << text_;
  ASSERT_FALSE(finding.at("sites").empty()) << text_;
  EXPECT_EQ(finding.at("sites").at(0).at("line"), marked_line_of(shape.type)) << text_;

  const nlohmann::json& error = result.at("out_of_memory");
  EXPECT_EQ(error.at("kind"), "heap");
  EXPECT_EQ(error.at("thread"), "flood");
  EXPECT_EQ(error.at("stack").back().at("method"), "com.acme.Flood.main");
  EXPECT_NEAR(error.at("max_heap").get<double>(), 48 << 20, 6 << 20);
  EXPECT_CONTAINS(text_, "The thread \"flood\" threw the OutOfMemoryError here");
}

std::string name_of_death(const testing::TestParamInfo<Death>& info) {
  return fmt::format("{}_jdk{}_{}", identifier(info.param.shape.name), info.param.jdk,
                     info.param.collector);
}

INSTANTIATE_TEST_SUITE_P(Usual, Deaths, testing::ValuesIn(deaths_on({{17, "G1"}})), name_of_death);
INSTANTIATE_TEST_SUITE_P(Slow, Deaths,
                         testing::ValuesIn(deaths_on({{8, "Serial"}, {21, "Serial"}, {25, "G1"}})),
                         name_of_death);

TEST_F(OneDump, AHeapThatIsTooSmallForItsCachesHasNoFinding) {
  for (const auto& [shape, cache] : {std::pair("oversized-cache", "com.acme.OversizedCache.cache"),
                                     std::pair("cached-results", "com.acme.CachedResults.results"),
                                     std::pair("cached-pages", "com.acme.CachedPages.pages")}) {
    run_to_death(box_, fmt::format("Flood {}", shape));
    const nlohmann::json result = analyzed(1);
    EXPECT_EQ(result.at("findings").dump(), "[]") << text_;
    EXPECT_EQ(result.at("holders").at(0).at("name"), cache) << text_;
    EXPECT_CONTAINS(text_, "The heap is too small for its healthy caches.");
    EXPECT_CONTAINS(text_, "which would take about");
  }
}

TEST_F(OneDump, WithoutClassFilesTheStackGivesTheLine) {
  const Finished died = box_.shell(fmt::format(
      "cp {} gone.jar; java -Xmx16m -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=death.hprof "
      "-cp gone.jar com.acme.Flood huge-report; rm gone.jar",
      objects_jar()));
  ASSERT_EQ(died.code, 0) << died.err;
  const nlohmann::json finding = analyzed(1).at("findings").at(0);
  EXPECT_EQ(finding.at("sites").at(0).at("file"), "com/acme/HugeReport.java") << text_;
  EXPECT_CONTAINS(finding.at("sites").at(0).at("text").dump(), "rows.add(");
}

TEST_F(OneDump, ASecondHolderOfTheSameEntriesIsNamed) {
  run_to_death(box_, "Flood open-orders");
  analyzed(1);
  EXPECT_CONTAINS(text_, "Do the same for com.acme.OpenOrders$Index.byRegion");
}

TEST_F(OneDump, ALeakBesideALargerCacheThatIsFullIsBlamed) {
  run_to_death(box_, "Flood static-map ring lru-cache trimmed-deque bounded-queue", kSystemJdk,
               "-Xmx110m -XX:+UseSerialGC");
  const nlohmann::json findings = analyzed(1).at("findings");
  ASSERT_EQ(findings.size(), 1U) << text_;
  EXPECT_EQ(findings.at(0).at("suspect"), "com.acme.StaticMap.requests");
}

TEST_F(OneDump, OneHugeArrayBlamesNoHolder) {
  run_to_death(box_, "Flood static-map huge-array");
  const nlohmann::json result = analyzed(1);
  EXPECT_EQ(result.at("out_of_memory").at("kind"), "large-array");
  EXPECT_EQ(result.at("out_of_memory").at("stack").at(0).at("method"), "com.acme.HugeArray.handle");
  EXPECT_EQ(result.at("findings").dump(), "[]") << text_;
}

TEST_F(OneDump, ACapForDirectBuffersIsNotTakenForTheHeaps) {
  run_to_death(box_, "Flood static-map", kSystemJdk, "-Xmx16m -XX:MaxDirectMemorySize=1g");
  const nlohmann::json result = analyzed(1);
  EXPECT_EQ(result.at("out_of_memory").at("max_heap"), nullptr);
  EXPECT_EQ(result.at("findings").at(0).at("suspect"), "com.acme.StaticMap.requests");
}

TEST_F(OneDump, AFullMetaspaceIsBlamedOnLoadersAlone) {
  run_to_death(box_, "Flood kept-loaders static-map", kSystemJdk,
               "-Xmx128m -XX:MaxMetaspaceSize=8m");
  const nlohmann::json result = analyzed(1);
  EXPECT_EQ(result.at("out_of_memory").at("kind"), "metaspace");
  ASSERT_EQ(result.at("findings").size(), 1U) << text_;
  EXPECT_EQ(result.at("findings").at(0).at("suspect"), "com.acme.KeptLoaders.loaded");
}

TEST_F(OneDump, OfALivingJvmListsItsHoldersAndClaimsNothing) {
  const int pid =
      box_.start(fmt::format("exec java -cp {} com.acme.Service port static-map lru-cache",
                             objects_jar()),
                 "log")
          .pid();
  box_.await_text("log", "listening");
  const Finished dumped = box_.shell(
      fmt::format("for n in $(seq 20); do {}; done; jcmd {} GC.heap_dump \"$PWD/death.hprof\"",
                  request("/batch"), pid));
  ASSERT_EQ(dumped.code, 0) << dumped.err;
  const nlohmann::json result = analyzed(0);
  EXPECT_EQ(result.at("out_of_memory"), nullptr);
  EXPECT_EQ(result.at("findings").dump(), "[]");
  std::map<std::string, std::string> limits;
  for (const nlohmann::json& holder : result.at("holders"))
    limits[holder.at("name")] = holder.at("limit").at("kind");
  EXPECT_EQ(limits["com.acme.LruCache.cache"], "size") << text_;
  EXPECT_EQ(limits["com.acme.StaticMap.requests"], "keyed") << text_;
  EXPECT_CONTAINS(text_, "One dump cannot show growth");
  EXPECT_CONTAINS(text_, "leakloop trend");
  EXPECT_LACKS(text_, "SUSPECTS");
}

}  // namespace
}  // namespace leakloop::test
