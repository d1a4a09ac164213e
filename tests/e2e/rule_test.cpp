// The rule on real JVMs, with the default settings unless a test gives others: caches that the run
// does not outlast, runs that end early, and what a gate lets through.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "analyzers/model/finding.h"
#include "support/text.h"
#include "tests/support/program.h"

namespace leakloop::test {
namespace {

constexpr const char* kList = "static final List<Object> kept = new ArrayList<>();\n";
constexpr const char* kAcceptsKnown = "--set assert.known=known.yaml ";

// Three quarters of a heap of 128 MiB.
constexpr const char* kBallast = "static final byte[][] ballast = new byte[960][100_000];\n";
constexpr const char* kSmallHeap = "-Xmx128m -XX:+UseG1GC";

Program deque_trimmed_to(const std::string& size) {
  return {
      "static final Deque<Object> cache = new ArrayDeque<>();",
      fmt::format("cache.addLast(load()); while (cache.size() > {}) cache.removeFirst();", size)};
}

class RealRule : public testing::Test {
 protected:
  Ran loop(const Program& program, const std::string& arguments = "") const {
    return run_program(box_, program, arguments);
  }

  void accept_leaks_of(const Program& program) const {
    const Ran ran =
        loop(program, kAcceptsKnown + std::string("--set loop.iterations=8 --set loop.confirm=0"));
    ASSERT_EQ(ran.code, 1) << ran.log();
    ASSERT_EQ(box_.shell("leakloop report out --accept").code, 0);
  }

  // Compares a run of the program with another one, and returns the outcome.
  std::string compare(const Program& before, const std::string& settings_before,
                      const Program& after, const std::string& settings_after) const {
    EXPECT_EQ(loop(before, settings_before).code, 1);
    box_.shell("rm -rf before; mv out before");
    EXPECT_EQ(loop(after, settings_after).code, 0);
    return nlohmann::json::parse(box_.shell("leakloop compare before out --json").out)
        .at("outcome");
  }

  Sandbox box_;
};

TEST_F(RealRule, AHeapThatIsFullFromTheStartDoesNotStopTheRun) {
  Program program = deque_trimmed_to("10");
  program.members += kBallast;
  program.flags = kSmallHeap;
  const Ran ran = loop(program);
  EXPECT_EQ(ran.code, 0) << ran.log();
  EXPECT_EQ(ran.result.iterations, 30);
  EXPECT_LACKS(ran.result.reason, "stopped early");
}

TEST_F(RealRule, ARunThatStopsEarlySaysSoEverywhere) {
  const Ran ran = loop({.members = std::string(kList) + kBallast,
                        .step = "kept.add(load());",
                        .plugin = "byte[][] data = new byte[12][100_000];",
                        .flags = kSmallHeap});
  EXPECT_EQ(ran.code, 1) << ran.log();
  EXPECT_LT(ran.result.iterations, 30);
  EXPECT_LACKS(ran.err, "slowing down");
  const std::string words = "since the JVM was about to run out of heap";
  EXPECT_CONTAINS(ran.out, words);
  for (const char* file :
       {"result.json", "report.html", "summary.md", "junit.xml", "findings.sarif"})
    EXPECT_CONTAINS(box_.read(fs::path("out") / file), words) << file;
}

TEST_F(RealRule, AnAcceptedLeakInAFullHeapHidesNoRareOne) {
  Program program{.members = std::string(kList) + kBallast +
                             "static final List<Object> rare = new ArrayList<>();",
                  .step = "Object plugin = loadAndClose(); kept.add(plugin);",
                  .flags = kSmallHeap};
  accept_leaks_of(program);
  EXPECT_EQ(loop(program, kAcceptsKnown).code, 0);
  program.step += "if (n % 5 == 0) rare.add(plugin);";
  const Ran ran = loop(program, kAcceptsKnown);
  ASSERT_EQ(ran.code, 1) << ran.log();
  EXPECT_EQ(ran.result.leaks.at(0).pins.at(0).suspect, "Host.rare");
}

TEST_F(RealRule, ACacheThatTheRunDoesNotOutlastPassesWithItsLimit) {
  const Program map{
      R"(static final Map<Integer, Object> cache = new LinkedHashMap<Integer, Object>() {
        protected boolean removeEldestEntry(Map.Entry<Integer, Object> eldest) { return size() > 500; } };)",
      "cache.put(n, load());"};
  for (const auto& [program, limit] :
       {std::pair(deque_trimmed_to("50"), 50), std::pair(map, 500)}) {
    const Ran ran = loop(program);
    EXPECT_EQ(ran.code, 0) << ran.log();
    EXPECT_CONTAINS(ran.note("bounded"), fmt::format("keeps at most {} entries", limit));
    EXPECT_EQ(ran.result.iterations, limit == 50 ? 60 : 30);  // The near one is checked.
  }
}

TEST_F(RealRule, ALimitThatTheHeapCannotHoldIsALeak) {
  Program program = deque_trimmed_to("5000");
  program.plugin = "byte[] data = new byte[200_000];";
  const Ran ran = loop(program, "--set loop.confirm=0");
  ASSERT_EQ(ran.code, 1) << ran.log();
  EXPECT_CONTAINS(ran.result.reason, "keeps at most 5,000 entries, but the JVM has room for only");
  EXPECT_EQ(nlohmann::json::parse(box_.read("out/result.json"))
                .at("findings")
                .at(0)
                .at("limit")
                .at("entries"),
            5000);
}

TEST_F(RealRule, ALimitThatCannotBeReadIsInconclusive) {
  const Ran ran =
      loop(deque_trimmed_to("Integer.getInteger(\"size\", 400)"), "--set loop.confirm=0");
  EXPECT_EQ(ran.code, 3) << ran.log();
  EXPECT_CONTAINS(ran.result.reason, "a size that cannot be read");
}

TEST_F(RealRule, LoadersThatAScheduledTaskRemovesAreExpiring) {
  for (const auto& [seconds, load] : {std::pair(120, "load()"), std::pair(300, "loadAndClose()")}) {
    const Ran ran = loop(
        {R"(static final Map<Integer, Object> live = new ConcurrentHashMap<>();
        static final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();)",
         fmt::format("live.put(n, {}); timer.schedule(() -> live.remove(n), {}, TimeUnit.SECONDS);",
                     load, seconds)});
    ASSERT_EQ(ran.code, 0) << ran.log();
    EXPECT_CONTAINS(ran.note("slow-release"), fmt::format("after {} min", seconds / 60));
    EXPECT_EQ(ran.result.notes.at(0).pins.at(0).state, PinState::kExpiring);
  }
}

TEST_F(RealRule, AListThatNothingEmptiesIsConvictedWithoutWaiting) {
  for (const char* step : {"kept.add(load());", "kept.add(loadAndClose());"}) {
    const Ran ran = loop({kList, step});
    ASSERT_EQ(ran.code, 1) << ran.log();
    EXPECT_EQ(ran.result.iterations, 30);
    EXPECT_LACKS(ran.err, "slowing down");
    EXPECT_CONTAINS(ran.out, "after iterations 8, 15 and 30, and let none go");
  }
  EXPECT_EQ(loop({kList, "kept.clear(); kept.add(load());"}).code, 0);
}

TEST_F(RealRule, APassSaysWhatItLetThrough) {
  for (const std::string setting :
       {"ignore=URLClassLoader", "ignore=java*(plugin)", "tolerance=100"}) {
    const Ran ran =
        loop({kList, "kept.add(load());"}, "--set " + shell_quoted("assert.loaders." + setting));
    EXPECT_EQ(ran.code, 0) << ran.log();
    EXPECT_CONTAINS(ran.result.reason, fmt::format("assert.loaders.{} let 29 old loaders through",
                                                   setting.substr(0, setting.find('='))));
    EXPECT_TRUE(ran.has_note("let-through")) << ran.out;
  }
}

TEST_F(RealRule, IgnoringOrToleratingALeakIsNoFix) {
  const Program leak{kList, "kept.add(load());"};
  EXPECT_EQ(compare(leak, "", leak, "--set 'assert.loaders.ignore=URLClassLoader'"),
            "inconclusive");
  EXPECT_EQ(compare(leak, "", leak, "--set 'assert.loaders.ignore=java*(plugin)'"), "inconclusive");
  EXPECT_EQ(compare(leak, "", leak, "--set assert.loaders.tolerance=100"), "still-leaks");
  EXPECT_EQ(compare(leak, "", {kList, "load();"}, "--set assert.loaders.tolerance=100"), "fixed");
}

TEST_F(RealRule, AWiderBudgetOrNoneIsNoFix) {
  const Program leak{kList, "load(); kept.add(new byte[200_000]);"};
  const std::string budget = "--set assert.heap.per_iteration=100k";
  EXPECT_EQ(compare(leak, budget, leak, "--set assert.heap.per_iteration=1m"), "still-leaks");
  EXPECT_EQ(compare(leak, budget, leak, ""), "still-leaks");
  EXPECT_EQ(compare(leak, budget, {kList, "load();"}, ""), "fixed");
}

TEST_F(RealRule, ToleratedFailuresLeaveTheSlopeAsItIs) {
  const Ran ran = loop({kList, "load(); kept.add(new byte[100 << 10]);"},
                       "--set assert.heap.per_iteration=110k --set loop.on_failure=continue --set "
                       "'loop.after=case $LEAKLOOP_ITERATION in 20|22|24) false;; esac'");
  EXPECT_EQ(ran.code, 0) << ran.log();
  EXPECT_TRUE(ran.has_note("flaky"));
  EXPECT_NEAR(ran.result.targets.at(0).heap_per_iteration.value_or(0), 100 << 10, 3 << 10);
}

TEST_F(RealRule, ABrokenBudgetIsALeakThoughTheHeapRunsOut) {
  const Ran ran = loop(
      {.members = kList, .step = "load(); kept.add(new byte[30][100_000]);", .flags = "-Xmx64m"},
      "--set assert.heap.per_iteration=1m --set dump.when=never");
  EXPECT_EQ(ran.code, 1) << ran.log();
  EXPECT_CONTAINS(ran.result.reason, "assert.heap allows");
  EXPECT_CONTAINS(ran.result.log_tail, "OutOfMemoryError");
}

TEST_F(RealRule, ABrokenBudgetIsALeakThoughTheDiskFills) {
  REQUIRE_TOOL(box_.shell("unshare --mount true").code == 0, "the right to unshare");
  box_.write("s.yaml",
             scenario_for(box_, Program{kList, "load(); kept.add(new byte[10][100_000]);"}) +
                 "assert: {heap: {per_iteration: 100k}}");
  const Finished ran = box_.shell(
      "mkdir disk; unshare --mount sh -c 'mount -t tmpfs -o size=8m none disk; leakloop run s.yaml "
      "--out disk/out'");
  EXPECT_EQ(ran.code, 1) << ran.out << ran.err;
  EXPECT_CONTAINS(ran.out, "assert.heap allows");
  EXPECT_CONTAINS(ran.out, "disk is too full");
}

TEST_F(RealRule, AnAcceptedRegistryAcceptsOnlyItsCulprits) {
  const auto with_culprits = [](int count) {
    Program program{"public static final List<Object> listeners = new ArrayList<>();",
                    "loadAndClose();"};
    for (int index = 0; index < count; ++index)
      program.plugin += fmt::format(
          "static class {0:c} {{}}\n{{ Host.listeners.add(new {0:c}()); }}\n", 'A' + index);
    return program;
  };
  accept_leaks_of(with_culprits(12));
  EXPECT_EQ(findings_of(read_run(box_ / "out").leaks).size(), 1U);
  for (const int count : {12, 9, 3})
    EXPECT_EQ(loop(with_culprits(count), kAcceptsKnown).code, 0) << count;
  const Ran ran = loop(with_culprits(13), kAcceptsKnown);
  ASSERT_EQ(ran.code, 1) << ran.log();
  ASSERT_EQ(ran.result.leaks.at(0).pins.size(), 1U);
  EXPECT_EQ(ran.result.leaks[0].pins[0].culprit, "Plugin$M");
}

TEST_F(RealRule, AChainCountsTheLoadersThatThreadsHoldToo) {
  Program program{R"(static Object current;
      static final ThreadLocal<Object> last = new ThreadLocal<>();
      static final ThreadPoolExecutor[] threads = new ThreadPoolExecutor[40];
      static final Random random = new Random(1);
      static { for (int i = 0; i < 40; i++) { threads[i] = (ThreadPoolExecutor) Executors.newFixedThreadPool(1); threads[i].prestartAllCoreThreads(); } })",
                  R"(Object plugin = load();
      if (System.getenv("FIXED") == null) plugin.getClass().getField("previous").set(plugin, current);
      current = plugin;
      threads[random.nextInt(40)].submit(() -> last.set(plugin)).get();)",
                  "public Object previous;"};
  const Ran ran = loop(program, "--set loop.confirm=0");
  ASSERT_EQ(ran.code, 1) << ran.log();
  EXPECT_CONTAINS(ran.result.reason, "a class loader in each iteration");
  const Pin pin = findings_of(ran.result.leaks).at(0).pin();
  EXPECT_EQ(pin.suspect, "Plugin.previous");
  EXPECT_EQ(pin.loaders, ran.result.iterations - 1);
  EXPECT_LACKS(ran.err, "no longer grows");
  EXPECT_EQ(loop(program, "--set env.FIXED=1").code, 0);
}

TEST_F(RealRule, ClosedLoadersThatOnlyDelegateLeakLikeAnyOthers) {
  for (const auto& [jdk, use] : {std::pair(8, "loader.loadClass(\"Host\")"),
                                 std::pair(17, "Class.forName(\"Host\", true, loader)"),
                                 std::pair(25, "loader.loadClass(\"Host\")")}) {
    REQUIRE_TOOL(!jdk_home(jdk).empty(), fmt::format("JDK {}", jdk));
    Program program{
        .members = kList,
        .step = fmt::format(
            "load(); URLClassLoader loader = new URLClassLoader(new URL[0]); {}; loader.close();",
            use),
        .jdk = jdk};
    EXPECT_EQ(loop(program).code, 0) << jdk;
    program.step += "kept.add(loader);";
    const Ran ran = loop(program);
    ASSERT_EQ(ran.code, 1) << ran.log();
    EXPECT_EQ(ran.result.leaks.at(0).pins.at(0).suspect, "Host.kept");
    EXPECT_EQ(ran.result.leaks.at(0).loaders, 30);
  }
}

TEST_F(RealRule, APinWhoseCountRisesAndFallsGetsANote) {
  const Ran ran = loop({kList, "if (n % 3 == 0) kept.clear(); kept.add(loadAndClose());"});
  ASSERT_EQ(ran.code, 0) << ran.log();
  EXPECT_TRUE(ran.has_note("bounded")) << ran.out;
  EXPECT_CONTAINS(ran.out, "Through Host.kept");
}

TEST_F(RealRule, AnAcceptedLeakDoesNotHideTheGrowthOfTheHeap) {
  Program program{kList + std::string("static final List<Object> buffers = new ArrayList<>();"),
                  "kept.add(loadAndClose());"};
  accept_leaks_of(program);
  EXPECT_FALSE(loop(program, kAcceptsKnown).has_note("heap-growth"));
  program.step += "buffers.add(new byte[3][100_000]);";
  const Ran ran = loop(program, kAcceptsKnown);
  EXPECT_TRUE(ran.has_note("known-leak") && ran.has_note("heap-growth")) << ran.log();
}

using SlowRealRule = RealRule;

TEST_F(SlowRealRule, ACacheAtTheSlowPaceOfABuildPasses) {
  for (const auto& [size, seconds] : {std::pair("30", 3), std::pair("50", 2)}) {
    const Ran ran =
        loop(deque_trimmed_to(size), fmt::format("--set 'loop.after=sleep {}'", seconds));
    EXPECT_EQ(ran.code, 0) << ran.log();
    EXPECT_CONTAINS(ran.note("bounded"), fmt::format("keeps at most {} entries", size));
  }
}

}  // namespace
}  // namespace leakloop::test
