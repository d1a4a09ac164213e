// Real Gradle and Kotlin daemons.

#include "tests/support/gradle.h"

#include <fmt/format.h>

#include "analyzers/model/finding.h"
#include "harness/os/processes.h"
#include "support/text.h"

namespace leakloop::test {
namespace {

// The project of scenarios/gradle, whose plugin takes a minute to compile and to load.
class SlowPlugin : public Gradle {};

TEST_F(SlowPlugin, ALeakingPluginIsFoundWithNoScenarioBesideAnotherDaemon) {
  const int unrelated = start_unrelated_daemon();
  const Ran ran =
      run("--set loop.iterations=9 --set loop.confirm=0 -- gradle assemble --offline -Ptool=leaky");
  ASSERT_EQ(ran.code, 1) << ran.log();
  ASSERT_EQ(ran.result.targets.size(), 1U);
  ASSERT_EQ(ran.result.leaks.size(), 1U) << ran.out;
  EXPECT_EQ(name_of(ran.result.leaks[0].pins.at(0).cause), "thread-local");
  EXPECT_EQ(ran.result.leaks[0].pins.at(0).suspect, "com.acme.Tool.CURRENT");
  EXPECT_EQ(box_.jvms(), std::vector{unrelated});
}

TEST_F(SlowPlugin, TheFixedPluginPassesInAWarmDaemonThatIsLeftRunning) {
  version_ = 9;
  in_project("gradle help --offline");
  const std::vector<int> warm = box_.jvms();
  const Ran ran = run("fixed.yaml --set loop.iterations=10");
  ASSERT_EQ(ran.code, 0) << ran.log();
  EXPECT_EQ(ran.result.targets.at(0).process.pid, warm.at(0));
  EXPECT_LE(ran.result.targets.at(0).dumps.size(), 4U);  // For its plain objects.
  EXPECT_EQ(box_.jvms(), warm);
}

TEST_F(SlowPlugin, APlainBuildPassesWithItsOwnFlagsAndOurs) {
  const std::string source = box_.read("project/src/main/java/com/acme/App.java");
  const Ran ran =
      run("plain.yaml --set loop.iterations=10 --set target.max_metaspace=300m --set "
          "target.jvm_args=-XX:+UseSerialGC "
          "--set 'teardown=cat $LEAKLOOP_OUT/daemons/gradle/*/*.log'");
  ASSERT_EQ(ran.code, 0) << ran.log();
  EXPECT_EQ(ran.result.targets.at(0).caps.metaspace, 300 << 20);
  EXPECT_EQ(ran.result.targets.at(0).collector, "Serial");
  EXPECT_TRUE(contains(box_.read("out/logs/teardown.log"), "-Xmx400m"));
  EXPECT_CONTAINS(box_.read("out/logs/0009-run.log"), "2 executed");
  EXPECT_EQ(box_.read("project/src/main/java/com/acme/App.java"), source);
  EXPECT_TRUE(box_.jvms().empty());
}

TEST_F(SlowPlugin, AReplacedDaemonNeverPassesThoughGradleExitsWithZero) {
  const Ran ran =
      run("plain.yaml --set 'loop.before=test $LEAKLOOP_ITERATION != 3 || kill -9 $LEAKLOOP_PID'");
  EXPECT_EQ(ran.code, 4) << ran.log();
  EXPECT_TRUE(box_.jvms().empty());
}

TEST_F(Gradle, ACommandThatUsesNoDaemonIsInconclusive) {
  const Ran ran = run("-- true");
  EXPECT_EQ(ran.code, 3) << ran.log();
  EXPECT_CONTAINS(ran.result.reason, "No gradle daemon served");
}

// A project without the plugin, whose builds are quick.
class PlainGradle : public Gradle {
 protected:
  void SetUp() override {
    Gradle::SetUp();
    fs::remove_all(box_ / "project/buildSrc");
    box_.write("project/build.gradle", "plugins { id 'java' }\n");
  }

  // javac runs in a worker, with a processor that adds a shutdown hook.
  Ran run_with_processor(const std::string& option, const std::string& out) const {
    add_fixture("gradle/HookProcessor.java", out + "/src/main/java/com/acme");
    append(out + "/src/main/resources/META-INF/services/javax.annotation.processing.Processor",
           "com.acme.HookProcessor");
    append(out + "/build.gradle", "plugins { id 'java' }");
    append("settings.gradle", fmt::format("include '{}'", out));
    append("build.gradle", fmt::format("dependencies {{ annotationProcessor project(':{}') }}\n"
                                       "compileJava.options.fork = true\n"
                                       "compileJava.options.compilerArgs << '-Ahook={}'",
                                       out, option));
    return run(
        "--set loop.iterations=9 --set loop.confirm=0 -- gradle :compileJava --rerun --offline",
        out);
  }
};

TEST_F(PlainGradle, AProcessorThatLeaksInACompilerWorkerIsFoundWithNoScenario) {
  const Ran ran = run_with_processor("kept", "leaky");
  ASSERT_EQ(ran.code, 1) << ran.log();
  ASSERT_EQ(ran.result.leaks.size(), 1U) << ran.out;
  EXPECT_EQ(ran.result.leaks[0].target, "gradle-worker");
  EXPECT_EQ(name_of(ran.result.leaks[0].pins.at(0).cause), "shutdown-hook");
  EXPECT_TRUE(box_.jvms().empty());
}

TEST_F(PlainGradle, AForkedCompilerKeepsItsOneWorkerAndPasses) {
  version_ = 9;
  const Ran ran = run_with_processor("removed", "fixed");
  ASSERT_EQ(ran.code, 0) << ran.log();
  ASSERT_EQ(ran.result.targets.size(), 2U);
  EXPECT_EQ(ran.result.targets[1].name, "gradle-worker");
  EXPECT_LACKS(ran.out, "compiler worker");
}

// That this is seen at all shows that the daemon was turned on.
TEST_F(PlainGradle, TasksThatAreUpToDateEndTheRunInThreeBuildsEvenWithTheDaemonTurnedOff) {
  append("gradle.properties", "org.gradle.daemon=false");
  const Ran ran = run("-- gradle assemble --offline");
  EXPECT_EQ(ran.code, 3) << ran.log();
  EXPECT_EQ(ran.result.iterations, 3);
  EXPECT_CONTAINS(ran.result.reason, "Every task was up to date");
  EXPECT_TRUE(box_.jvms().empty());
}

TEST_F(PlainGradle, ACommandLineThatTurnsTheDaemonOffIsNamed) {
  const Ran ran = run("-- gradle help --offline -Dorg.gradle.daemon=false");
  EXPECT_EQ(ran.code, 3) << ran.log();
  EXPECT_EQ(ran.result.iterations, 1);
  EXPECT_CONTAINS(ran.result.reason, "-Dorg.gradle.daemon=false");
}

class SlowGradle : public PlainGradle {
 protected:
  // Five runs against a daemon of Gradle 8, and five against one of Gradle 9.
  void expect_ten_passes(const std::string& arguments, bool recompiles_script) {
    const int unrelated = start_unrelated_daemon();
    for (int round = 0; round < 10; ++round) {
      version_ = 8 + round / 5;
      if (round % 5 == 0) in_project("gradle help --offline");
      const Ran ran = run("plain.yaml --set loop.iterations=18 --set loop.settle=1s " + arguments,
                          fmt::format("out{}", round));
      EXPECT_EQ(ran.code, 0) << ran.log();
      EXPECT_NE(ran.result.targets.at(0).process.pid, unrelated);
      EXPECT_TRUE(!recompiles_script || ran.result.targets.at(0).samples.back().loaded > 0);
    }
    EXPECT_TRUE(status_of(unrelated));
  }
};

// It also shows that the idle thread which each build leaves breaks no budget.
TEST_F(SlowGradle, AFunctionNamedGradleIsCalledAndItsBuildsShareOneWorker) {
  append("build.gradle", "compileJava.options.fork = true");
  append("own.yaml",
         "target: {daemon: gradle}\n"
         "assert: {threads: {per_iteration: 0.5}}\n"
         "loop:\n  iterations: 12\n  run: |\n"
         "    gradle() { printenv LEAKLOOP_ITERATION >>calls; command gradle --offline \"$@\"; }\n"
         "    gradle compileJava --rerun");
  const Ran ran = run("own.yaml");
  ASSERT_EQ(ran.code, 0) << ran.log();
  EXPECT_TRUE(box_.read("project/calls").starts_with("1\n2\n3\n"));
  EXPECT_EQ(ran.result.targets.size(), 2U);
}

TEST_F(SlowGradle, AScriptThatMakesWorkersMultiplyIsToldWhy) {
  append("build.gradle", "compileJava.options.fork = true");
  append("build.sh", "gradle compileJava --rerun --offline");
  const Ran ran = run("--set loop.confirm=0 -- sh build.sh");
  EXPECT_EQ(ran.code, 3) << ran.log();
  EXPECT_EQ(ran.result.iterations, 3);
  EXPECT_CONTAINS(ran.result.reason, "unset LEAKLOOP_ITERATION LEAKLOOP_PID");
  EXPECT_TRUE(box_.jvms().empty());
}

TEST_F(SlowGradle, AHealthyDaemonPassesTenTimesOutOfTenBesideAnother) {
  expect_ten_passes("", false);
}

TEST_F(SlowGradle, AnEditedBuildScriptPassesTenTimesOutOfTen) {
  expect_ten_passes("--set loop.before.edit=build.gradle", true);
}

TEST_F(SlowGradle, TheLogOfGradle7TellsWhichBuildsItServed) {
  REQUIRE_TOOL(fs::exists(tools_dir() / "gradle7/bin"), "Gradle 7");
  version_ = 7;
  in_project("gradle help --offline");
  const std::vector<int> warm = box_.jvms();
  const Ran busy = run("--set loop.iterations=10 -- gradle assemble --offline --rerun-tasks");
  ASSERT_EQ(busy.code, 0) << busy.log();
  EXPECT_EQ(busy.result.targets.at(0).process.pid, warm.at(0));
  EXPECT_CONTAINS(run("-- gradle assemble --offline", "idle").result.reason,
                  "Every task was up to date");
}

class SlowKsp : public Gradle {
 protected:
  std::string project() const override { return "ksp"; }
};

TEST_F(SlowKsp, TheReleasedFixIsVerified) {
  const Ran ran = run("ksp.yaml");
  ASSERT_EQ(ran.code, 1) << ran.log();
  const RunResult before = read_run(box_ / "out/2.0.21-1.0.25");
  EXPECT_EQ(before.leaks.at(0).target, "kotlin");
  EXPECT_EQ(name_of(before.leaks.at(0).pins.at(0).cause), "thread-local");
  EXPECT_CONTAINS(before.leaks.at(0).pins.at(0).suspect, "KSObjectCacheManager");
  EXPECT_EQ(read_run(box_ / "out/2.0.21-1.0.26").verdict, Verdict::kPass) << ran.out;
  EXPECT_CONTAINS(box_.shell("leakloop compare out/2.0.21-1.0.25 out/2.0.21-1.0.26").out, "FIXED");
  EXPECT_TRUE(box_.jvms().empty());
}

TEST_F(SlowKsp, TheKotlinDaemonIsFoundWhenItsLogPathNamesAFile) {
  const fs::path log = box_.write("compiler.txt", "");
  append("gradle.properties",
         "kotlin.daemon.jvmargs=-Xmx1g -Dkotlin.daemon.log.path=" + log.string());
  const Ran ran = run("ksp.yaml --only 2 --set loop.iterations=2");
  EXPECT_CONTAINS(box_.read("compiler.txt"), (box_ / "project").string());
  ASSERT_EQ(ran.result.targets.size(), 2U) << ran.log();
  EXPECT_FALSE(ran.result.targets[1].samples.empty()) << ran.log();
}

class SlowKsp2 : public Gradle {
 protected:
  SlowKsp2() { version_ = 9; }
  std::string project() const override { return "ksp2"; }
};

TEST_F(SlowKsp2, ReadsAsAFewFindingsAndPassesBeforeTheCapOnceTheyAreAccepted) {
  const std::string arguments = "leakloop.yaml --set assert.known=known.yaml";
  const Ran ran = run(arguments);
  fmt::print("{}", ran.log());
  ASSERT_EQ(ran.code, 1) << ran.log();
  EXPECT_LE(lines_of(ran.out).size(), 60U);
  const size_t findings = findings_of(ran.result.leaks).size();
  EXPECT_TRUE(findings == 4 || findings == 5) << findings;
  for (const char* culprit : {"DirectBufferWrapper allocation thread", "Periodic tasks thread",
                              "ApplicationImpl pooled thread", "LowMemoryWatcherManager"}) {
    EXPECT_CONTAINS(ran.out, culprit);
  }
  EXPECT_CONTAINS(box_.shell("leakloop report out --accept").out,
                  fmt::format("added {} fingerprints", findings));
  const Ran accepted = run(arguments, "accepted");
  fmt::print("{}", accepted.log());
  EXPECT_EQ(accepted.code, 0);
}

}  // namespace
}  // namespace leakloop::test
