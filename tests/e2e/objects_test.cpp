// Leaks of plain objects on real JVMs: each shape with its twin, the healthy shapes that look like
// them, and each command that shows such a finding. The shapes are in tests/fixtures/objects.

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "support/text.h"
#include "tests/support/java.h"
#include "tests/support/shapes.h"

namespace leakloop::test {
namespace {

struct LeakingShape {
  std::string name;   // With "-fixed" after it, it names the twin.
  std::string type;   // The class in com.acme.
  std::string field;  // Empty if the holder is the JDK's own, so that only the line is known.
};

const LeakingShape kStaticMapShape{"static-map", "StaticMap", "requests"};

const std::vector<LeakingShape> kLeakingShapes{
    kStaticMapShape,
    {"static-list", "StaticList", "history"},
    {"instance-map", "InstanceMap", "sessions"},
    {"keys-without-equals", "KeysWithoutEquals", "pages"},
    {"listeners", "Listeners", "listeners"},
    {"error-path", "ErrorPath", "inFlight"},
    {"lists-in-map", "ListsInMap", "byWeekday"},
    {"weak-map-values", "WeakMapValues", "receipts"},
    {"thread-local-list", "ThreadLocalList", "trail"},
    {"growing-text", "GrowingText", "log"},
    {"chain", "Chain", "newest"},
    {"cancelled-tasks", "CancelledTasks", "timer"},
    {"stuck-executor", "StuckExecutor", "mailer"},
    {"delete-on-exit", "DeleteOnExit", ""},
    {"one-in-five", "OneInFive", "checkpoints"},
    {"oversized-cache", "OversizedCache", "cache"},
    {"threads", "Threads", ""},
    {"forgotten-executors", "ForgottenExecutors", ""},
    {"open-files", "OpenFiles", "journals"},
    {"direct-buffers", "DirectBuffers", "buffers"}};

// A dump shows why each of these is healthy, so they pass even in a run that does not wait.
const std::vector<std::string> kQuickCaches{"lru-cache", "bounded-queue", "trimmed-deque", "ring",
                                            "soft-map",  "weak-map",      "time-to-live"};

// These may need more iterations or more time to show that they are healthy.
const std::vector<std::string> kSlowCaches{"key-table", "slow-key-table", "flushed-batch",
                                           "long-warm-up", "large-pool"};

constexpr const char* kNoWaiting = "--set loop.confirm=0 --set loop.settle=100ms ";

std::string beside_quick_caches(const std::string& shape) {
  return fmt::format("{} {}", shape, fmt::join(kQuickCaches, " "));
}

// The shapes are separated by spaces.
std::string service_command(const std::string& shapes, int jdk = kSystemJdk) {
  return fmt::format("{} -Xmx256m -XX:TieredStopAtLevel=1 -cp {} com.acme.Service port {}",
                     shell_quoted((jdk_home(jdk) / "bin/java").string()), objects_jar(), shapes);
}

// Leaves all that bears on the verdict at its default.
std::string service_scenario(const std::string& target) {
  return fmt::format("sources: ['{}']\ntarget:\n  {}\nloop:\n  run: {}\n  timeout: 1m\n",
                     objects_sources().string(), target, request("/batch"));
}

class Objects : public testing::Test {
 protected:
  Ran loop(const std::string& shapes, const std::string& settings, int jdk = kSystemJdk) const {
    const std::string target = fmt::format(
        "name: service\n  launch: {}\n  ready: {{log: listening}}", service_command(shapes, jdk));
    return run_scenario(box_, service_scenario(target), settings);
  }

  Ran loop_quickly(const std::string& shapes, const std::string& settings = "") const {
    return loop(shapes, kNoWaiting + settings);
  }

  int start_service(const std::string& shapes) const {
    const int pid = box_.start("exec " + service_command(shapes), "service.log").pid();
    box_.await_text("service.log", "listening");
    return pid;
  }

  Ran reload_beside_archive(int kibibytes, const std::string& settings) const {
    box_.write("Use.java", fmt::format("class Use {{ public static void main(String[] words) {{ "
                                       "com.acme.Archive.store({}); }} }}",
                                       kibibytes));
    const Finished finished =
        box_.shell(fmt::format("leakloop reload --out out --shared {} --driver Use.java {}{}",
                               objects_jar(), kNoWaiting, settings));
    return {finished, read_run(box_ / "out")};
  }

  nlohmann::json json_in(const fs::path& file) const {
    return nlohmann::json::parse(box_.read(file));
  }

  nlohmann::json findings() const { return json_in("out/result.json").at("findings"); }
  std::string first_fingerprint() const { return findings().at(0).at("fingerprint"); }

  void expect_only_finding(const Ran& ran, const LeakingShape& shape) const {
    ASSERT_EQ(ran.code, 1) << ran.log();
    ASSERT_EQ(findings().size(), 1U) << ran.out;
    const nlohmann::json finding = findings().at(0);
    EXPECT_EQ(finding.at("kind"), "objects");
    EXPECT_GT(finding.at("heap_bytes"), 0);
    if (!shape.field.empty()) {
      EXPECT_EQ(finding.at("suspect"), fmt::format("com.acme.{}.{}", shape.type, shape.field))
          << ran.out;
    }
    // A line that was seen to lead there may come first.
    const nlohmann::json& sites = finding.at("sites");
    ASSERT_FALSE(sites.empty()) << ran.out;
    const auto is_marked = [&](const nlohmann::json& site) {
      return site.at("file") == fmt::format("com/acme/{}.java", shape.type) &&
             site.at("line") == marked_line_of(shape.type);
    };
    EXPECT_TRUE(is_marked(sites.at(0)) || (sites.at(0).at("seen") && is_marked(sites.at(1))))
        << ran.out;
  }

  void expect_pass(const Ran& ran) const {
    ASSERT_EQ(ran.code, 0) << ran.log();
    EXPECT_EQ(findings().dump(), "[]") << ran.out;
  }

  Sandbox box_;
};

// What to loop, and how. For a healthy case, only the shape's name counts.
struct ShapeCase {
  LeakingShape shape;
  int jdk = 17;
  std::string settings;
  bool has_caches = false;
};

std::string name_of_shape_case(const testing::TestParamInfo<ShapeCase>& info) {
  return fmt::format("{}{}_jdk{}", identifier(info.param.shape.name),
                     info.param.has_caches ? "_beside_caches" : "", info.param.jdk);
}

// The caches make these cases harder, and spare the usual suite a second run of each.
std::vector<ShapeCase> usual_leaking_shapes() {
  const std::set<std::string> telling{"listeners",    "lists-in-map",   "thread-local-list",
                                      "growing-text", "chain",          "stuck-executor",
                                      "threads",      "oversized-cache"};
  std::vector<ShapeCase> cases;
  for (const LeakingShape& shape : kLeakingShapes) {
    if (telling.contains(shape.name)) cases.push_back({shape, 17, kNoWaiting, true});
  }
  return cases;
}

std::vector<ShapeCase> slow_leaking_shapes() {
  std::vector<ShapeCase> cases;
  for (const int jdk : {8, 17, 25}) {
    for (const LeakingShape& shape : kLeakingShapes) {
      for (const bool has_caches : {false, true}) cases.push_back({shape, jdk, "", has_caches});
    }
  }
  return cases;
}

std::vector<std::string> twin_shapes() {
  std::vector<std::string> twins{"native-memory-fixed"};
  for (const LeakingShape& shape : kLeakingShapes) twins.push_back(shape.name + "-fixed");
  return twins;
}

std::vector<ShapeCase> slow_healthy_shapes() {
  std::vector<ShapeCase> cases;
  for (const int jdk : {8, 17, 25}) {
    for (const std::vector<std::string>& names : {twin_shapes(), kQuickCaches, kSlowCaches}) {
      for (const std::string& name : names) cases.push_back({{name}, jdk});
    }
  }
  return cases;
}

class ObjectShape : public Objects, public testing::WithParamInterface<ShapeCase> {
 protected:
  void SetUp() override {
    REQUIRE_TOOL(!jdk_home(GetParam().jdk).empty(), fmt::format("JDK {}", GetParam().jdk));
  }

  Ran loop_case() const {
    const auto& [shape, jdk, settings, has_caches] = GetParam();
    return loop(has_caches ? beside_quick_caches(shape.name) : shape.name, settings, jdk);
  }
};

class LeakingObjects : public ObjectShape {};

TEST_P(LeakingObjects, AreOneFindingWithTheirHolderAndLine) {
  expect_only_finding(loop_case(), GetParam().shape);
}

INSTANTIATE_TEST_SUITE_P(Usual, LeakingObjects, testing::ValuesIn(usual_leaking_shapes()),
                         name_of_shape_case);
INSTANTIATE_TEST_SUITE_P(Slow, LeakingObjects, testing::ValuesIn(slow_leaking_shapes()),
                         name_of_shape_case);

class HealthyObjects : public ObjectShape {};

TEST_P(HealthyObjects, PassWithNoFinding) {
  const Ran ran = loop_case();
  expect_pass(ran);
  EXPECT_FALSE(ran.has_note("memory-growth")) << ran.out;
}

INSTANTIATE_TEST_SUITE_P(Slow, HealthyObjects, testing::ValuesIn(slow_healthy_shapes()),
                         name_of_shape_case);

class ObjectFingerprint : public Objects, public testing::WithParamInterface<LeakingShape> {};

TEST_P(ObjectFingerprint, IsTheSameOnEachJdk) {
  std::set<std::string> fingerprints;
  for (const int jdk : {8, 17, 25}) {
    REQUIRE_TOOL(!jdk_home(jdk).empty(), fmt::format("JDK {}", jdk));
    const Ran ran = loop(GetParam().name, kNoWaiting, jdk);
    ASSERT_EQ(ran.code, 1) << "JDK " << jdk << '\n' << ran.log();
    fingerprints.insert(first_fingerprint());
  }
  EXPECT_EQ(fingerprints.size(), 1U) << testing::PrintToString(fingerprints);
}

std::string name_of_leaking_shape(const testing::TestParamInfo<LeakingShape>& info) {
  return identifier(info.param.name);
}

INSTANTIATE_TEST_SUITE_P(Slow, ObjectFingerprint, testing::ValuesIn(kLeakingShapes),
                         name_of_leaking_shape);

// The JDKs differ in what they allocate when idle, and in the memory that a warm-up takes.
class ObjectsOnAJdk : public Objects, public testing::WithParamInterface<int> {
 protected:
  void SetUp() override {
    REQUIRE_TOOL(!jdk_home(GetParam()).empty(), fmt::format("JDK {}", GetParam()));
  }
};

TEST_P(ObjectsOnAJdk, ALoopThatMissesItsTargetIsInconclusive) {
  for (const char* shapes : {"static-map", "static-map background-timer"}) {
    const Ran ran =
        loop(shapes, kNoWaiting + std::string("--set 'loop.run=sleep 0.02'"), GetParam());
    EXPECT_EQ(ran.code, 3) << shapes << '\n' << ran.log();
    EXPECT_EQ(findings().dump(), "[]") << shapes;
  }
}

TEST_P(ObjectsOnAJdk, NativeMemoryThatGrowsIsANote) {
  const Ran ran = loop("native-memory", kNoWaiting, GetParam());
  expect_pass(ran);
  EXPECT_TRUE(ran.has_note("memory-growth")) << ran.out;
}

INSTANTIATE_TEST_SUITE_P(Usual, ObjectsOnAJdk, testing::Values(17),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Slow, ObjectsOnAJdk, testing::Values(8, 25),
                         testing::PrintToStringParamName());

TEST_F(Objects, EachLeakHasAMarkedLine) {
  for (const LeakingShape& shape : kLeakingShapes)
    EXPECT_GT(marked_line_of(shape.type), 0) << shape.name;
}

TEST_F(Objects, AllTwinsAndQuickCachesPassTogether) {
  const std::string twins = fmt::format("{}", fmt::join(twin_shapes(), " "));
  expect_pass(loop_quickly(beside_quick_caches(twins)));
}

// The static map gains about 23 KiB an iteration, and so does each cache that is filling.
TEST_F(Objects, ABudgetLetsASmallerLeakPass) {
  const Ran ran = loop_quickly("static-map", "--set assert.heap.per_iteration=100k");
  EXPECT_EQ(ran.code, 0) << ran.log();
}

TEST_F(Objects, ALeakPastItsBudgetFails) {
  expect_only_finding(loop_quickly("static-map", "--set assert.heap.per_iteration=5k"),
                      kStaticMapShape);
}

TEST_F(Objects, CachesThatAreFillingBreakNoBudget) {
  expect_pass(loop_quickly(beside_quick_caches(""), "--set assert.heap.per_iteration=5k"));
}

TEST_F(Objects, AnAcceptedLeakPassesAndHidesNoOther) {
  const std::string known = "--set assert.known=known.yaml";
  ASSERT_NO_FATAL_FAILURE(expect_only_finding(loop_quickly("static-map", known), kStaticMapShape));
  const std::string fingerprint = first_fingerprint();
  ASSERT_EQ(box_.shell("leakloop report out --accept --reason 'ticket 7'").code, 0);
  EXPECT_CONTAINS(box_.read("known.yaml"), fingerprint);

  const Ran accepted = loop_quickly("static-map", known);
  EXPECT_EQ(accepted.code, 0) << accepted.log();
  EXPECT_TRUE(accepted.has_note("known-leak")) << accepted.out;

  const Ran more = loop_quickly("static-map static-list", known);
  EXPECT_EQ(more.code, 1) << more.log();
  EXPECT_CONTAINS(findings().dump(), "com.acme.StaticList.history");
}

TEST_F(Objects, SarifHasTheLineAndCompareSeesTheFix) {
  ASSERT_NO_FATAL_FAILURE(expect_only_finding(loop_quickly("static-map"), kStaticMapShape));
  const nlohmann::json results = json_in("out/findings.sarif").at("runs").at(0).at("results");
  ASSERT_EQ(results.size(), 1U);
  const nlohmann::json& place = results.at(0).at("locations").at(0).at("physicalLocation");
  EXPECT_CONTAINS(place.at("artifactLocation").at("uri").get<std::string>(),
                  "com/acme/StaticMap.java");
  EXPECT_EQ(place.at("region").at("startLine"), marked_line_of("StaticMap"));

  fs::rename(box_ / "out", box_ / "before");
  expect_pass(loop_quickly("static-map-fixed"));
  EXPECT_EQ(box_.shell("leakloop compare before out --json >fix.json").code, 0);
  EXPECT_EQ(json_in("fix.json").at("outcome"), "fixed");
  EXPECT_EQ(box_.shell("leakloop compare out before --json >back.json").code, 1);
  EXPECT_EQ(json_in("back.json").at("outcome"), "regressed");
}

// The service outlives the first run, which ends after its first dump, so the series goes on.
TEST_F(Objects, AResumedRunStillConvicts) {
  const std::string stop =
      "loop.after='[ $LEAKLOOP_ITERATION != 10 ] || [ -e stopped ] || "
      "{ touch stopped; kill $PPID; sleep 60; }'";
  const Ran first =
      run_scenario(box_, service_scenario(fmt::format("pid: {}", start_service("static-map"))),
                   fmt::format("{}--set {}", kNoWaiting, shell_quoted(stop)));
  ASSERT_EQ(first.code, 130) << first.log();
  expect_only_finding(run(box_, "scenario.yaml --resume"), kStaticMapShape);
}

TEST_F(Objects, TrendAndWatchNameTheFindingOfRun) {
  const std::string shapes = "static-list lru-cache";
  ASSERT_NO_FATAL_FAILURE(
      expect_only_finding(loop_quickly(shapes, "--set dump.every=8 --set dump.keep=10"),
                          {"static-list", "StaticList", "history"}));
  const std::string fingerprint = first_fingerprint();

  const Finished trend = box_.shell("leakloop trend out/dumps/*.hprof --json");
  ASSERT_EQ(trend.code, 0) << trend.err;
  const nlohmann::json of_trend = nlohmann::json::parse(trend.out).at("findings");
  ASSERT_EQ(of_trend.size(), 1U) << of_trend.dump(2);
  EXPECT_EQ(of_trend.at(0).at("fingerprint"), fingerprint);

  fs::remove_all(box_ / "out");
  const int pid = start_service(shapes);
  box_.start("while " + request("/batch") + "; do sleep 0.05; done", "driver.log");
  const Finished watched = box_.shell(fmt::format(
      "leakloop watch {} --out out --interval 100ms --count 30 --dump-at heap:1k --gc --confirm 1s",
      pid));
  EXPECT_EQ(watched.code, 1) << watched.out << watched.err;
  ASSERT_EQ(findings().size(), 1U) << watched.out;
  EXPECT_EQ(first_fingerprint(), fingerprint);
}

TEST_F(Objects, ARedeployThatKeepsMegabytesIsALeak) {
  expect_only_finding(reload_beside_archive(5 * 1024, "--set loop.iterations=16"),
                      {"archive", "Archive", "pages"});
}

TEST_F(Objects, ARedeployThatKeepsALittleIsANoteWithItsHolder) {
  const Ran ran = reload_beside_archive(100, "");
  ASSERT_EQ(ran.code, 0) << ran.log();
  const nlohmann::json notes = json_in("out/result.json").at("notes");
  const auto note = std::find_if(notes.begin(), notes.end(), [](const nlohmann::json& each) {
    return each.at("kind") == "heap-growth";
  });
  ASSERT_TRUE(note != notes.end()) << ran.out;
  EXPECT_EQ(note->at("pins").at(0).at("suspect"), "com.acme.Archive.pages");
}

}  // namespace
}  // namespace leakloop::test
