// `trend`, `watch` and flight recordings, on real JVMs.

#include <csignal>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "support/text.h"
#include "tests/support/java.h"

namespace leakloop::test {
namespace {

class Observing : public testing::Test {
 protected:
  // Runs `command` after each round of the shop, and then `trend` on what it wrote to $FILE.
  nlohmann::json trend_of_shop(const std::string& env, int products, int rounds,
                               const std::string& command) const {
    const Finished ran = box_.shell(
        fmt::format(R"(rm -rf in go done; mkdir in; mkfifo go done
      {} java -Xmx3g -XX:+UseSerialGC -cp {} fixture.Shop {} <go >done & PID=$!
      exec 3>go 4<done
      for i in $(seq {}); do echo >&3; read round <&4; FILE=$PWD/in/s$i; {}; done
      exec 3>&-; wait
      ls -l in | tail -n 1 >&2; /usr/bin/time -f '%e s, %M KiB resident' leakloop trend in --json)",
                    env, shell_quoted((binary_dir() / "tests/fixtures/host.jar").string()),
                    products, rounds, command));
    EXPECT_EQ(ran.code, 0) << ran.err;
    fmt::print("{}", ran.err);
    return nlohmann::json::parse(ran.out);
  }

  void expect_dumps_to_name_the_leak(int products) const {
    const std::string dump = "jcmd $PID GC.heap_dump $FILE >/dev/null";
    const nlohmann::json leak = trend_of_shop("", products, 5, dump);
    EXPECT_EQ(leak.at("growing").at(0).at("name"), "fixture.Shop$Session");
    EXPECT_EQ(leak.at("holders").at(0).at("name"), "fixture.Shop.sessions");
    EXPECT_EQ(leak.at("findings").at(0).at("suspect"), "fixture.Shop.sessions");
    const nlohmann::json twin = trend_of_shop("FIXED=1", products, 5, dump);
    EXPECT_EQ(twin.at("growing").dump() + twin.at("holders").dump(), "[][]");
  }

  // The host reloads on its own while `watch` runs.
  Ran watch(const Host& host, const std::string& arguments) {
    pid_ = start_host(box_, host);
    box_.start("while " + request("/reload") + "; do sleep 0.05; done", "driver.log");
    const Finished ran =
        box_.shell(fmt::format("leakloop watch {} --out out --interval 100ms {}", pid_, arguments));
    return {ran, read_run(box_ / "out")};
  }

  Sandbox box_;
  int pid_ = 0;
};

TEST_F(Observing, ThirtyHistogramsNameTheLeakAmongNoisyCaches) {
  const std::string histogram =
      "jcmd -J-Xshare:auto -J-XX:TieredStopAtLevel=1 $PID GC.class_histogram >$FILE";
  const nlohmann::json leak = trend_of_shop("", 1000, 30, histogram);
  EXPECT_EQ(leak.at("growing").at(0).at("name"), "fixture.Shop$Session");
  EXPECT_NEAR(leak.at("growing").at(0).at("slope"), 2000, 200);
  EXPECT_EQ(trend_of_shop("FIXED=1", 1000, 30, histogram).at("growing").dump(), "[]");
}

TEST_F(Observing, FiveDumpsNameTheLeakAndItsHolder) { expect_dumps_to_name_the_leak(1000); }

using SlowObserving = Observing;

TEST_F(SlowObserving, FiveDumpsOfOverAGigabyteNameTheLeakAndItsHolder) {
  expect_dumps_to_name_the_leak(6'000'000);
}

TEST_F(Observing, TrendReadsWhatTheJdksToolsPrint) {
  const int pid = start_host(
      box_, {.name = "static-field", .flags = "-Xlog:class+load,class+unload:classes.log"});
  box_.shell(
      fmt::format("mkdir tables; for i in 1 2 3 4 5; do {0}; {0}; jcmd {1} VM.classloader_stats "
                  ">tables/$i; done;"
                  "jstat -gc -t {1} 10 3 >gc; jstat -gcmetacapacity {1} 10 3 >meta",
                  request("/reload"), pid));
  EXPECT_CONTAINS(box_.shell("leakloop trend tables").out,
                  "fixture.PluginLoader gains 2.0 a sample");
  for (const char* file : {"gc", "meta"})
    EXPECT_CONTAINS(box_.shell(fmt::format("leakloop trend {}", file)).out, "3 samples");
  EXPECT_CONTAINS(box_.shell("leakloop trend classes.log --top 0").out, "plugin.Leaks");
}

TEST_F(Observing, WatchOnlyReadsCountersAndSoGivesNoVerdict) {
  const Ran ran = watch({.name = "static-field", .flags = "-Xlog:gc"}, "--count 20");
  EXPECT_EQ(ran.code, 3) << ran.log();
  EXPECT_CONTAINS(ran.result.reason, "keep rising");
  EXPECT_EQ(ran.result.targets.at(0).samples.size(), 21U);
  EXPECT_FALSE(fs::exists(fmt::format("/tmp/.java_pid{}", pid_)));
  EXPECT_LACKS(box_.read("host.log"), "Pause Full");
  EXPECT_EQ(box_.shell("leakloop report out").code, 0);
}

TEST_F(Observing, WatchConvictsWithTwoDumps) {
  const Ran ran = watch({"static-field"}, "--count 40 --dump-at metaspace:1k --gc --confirm 2s");
  ASSERT_EQ(ran.code, 1) << ran.log();
  EXPECT_EQ(ran.result.leaks.at(0).pins.at(0).suspect, "fixture.Holders.listeners");
}

TEST_F(Observing, AWatchThatIsTooShortToConfirmShowsItsFinding) {
  const Ran ran = watch({"static-field"}, "--count 30 --dump-at heap:1k");
  ASSERT_EQ(ran.code, 3) << ran.log();
  EXPECT_EQ(ran.result.leaks.at(0).pins.at(0).suspect, "fixture.Holders.listeners");
}

TEST_F(Observing, WatchPassesTheFixedTwinWithForcedCollections) {
  const Ran ran =
      watch({.name = "static-field", .env = "FIXED=1"}, "--count 40 --dump-at metaspace:1k --gc");
  EXPECT_EQ(ran.code, 0) << ran.log();
}

TEST_F(Observing, WatchNamesAGrowingClassFromHistograms) {
  const Ran ran = watch({"heap-growth"}, "--count 60 --histogram");
  EXPECT_CONTAINS(ran.note("heap-growth"), "byte[] gains") << ran.log();
}

TEST_F(Observing, CtrlCEndsAWatchWithItsReports) {
  const int pid = start_host(box_, {});
  Child child =
      box_.start(fmt::format("exec leakloop watch {} --out out --interval 50ms", pid), "watch.log");
  box_.await_text("out/samples.jsonl", R"("iteration":3,)");
  kill(child.pid(), SIGINT);
  EXPECT_EQ(Sandbox::await_exit(child), 3);
  EXPECT_GE(read_run(box_ / "out").iterations, 3);
  EXPECT_EQ(box_.jvms(), std::vector{pid});
}

TEST_F(Observing, AFlightRecordingHoldsTheCrossChecks) {
  for (const auto& [name, code] : {std::pair("static-field", 1), std::pair("healthy", 0)}) {
    const Ran ran = run_scenario(box_, launching({name}) + "jfr: true");
    ASSERT_EQ(ran.code, code) << ran.log();
    for (const std::string event : {"ClassLoaderStatistics", "MetaspaceSummary"}) {
      EXPECT_TRUE(contains(box_.shell("jfr print --events " + event + " out/dumps/host.jfr").out,
                           "jdk." + event))
          << event;
    }
    const std::string settings = box_.shell("jfr summary out/dumps/host.jfr").out;
    EXPECT_CONTAINS(settings, "jdk.OldObjectSample");
  }
}

TEST_F(Observing, AFlightRecordingThatWasLostIsNotedAndLeavesNoFile) {
  const Ran ran = run_scenario(box_, launching({}) +
                                         "  after: test $LEAKLOOP_ITERATION != 5 || jcmd "
                                         "$LEAKLOOP_PID JFR.stop name=leakloop\njfr: true");
  EXPECT_EQ(ran.code, 0) << ran.log();
  EXPECT_CONTAINS(ran.note("cleanup"), "the flight recording was not saved");
  EXPECT_TRUE(fs::is_empty(box_ / "out/dumps"));
}

}  // namespace
}  // namespace leakloop::test
