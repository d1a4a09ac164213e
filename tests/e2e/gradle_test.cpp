// Real Gradle and Kotlin daemons.

#include <fmt/core.h>

#include "harness/os/linux.h"
#include "support/text.h"
#include "tests/support/java.h"

namespace leakloop::test {
namespace {

// A copy of a ready project, with daemons that only this test sees.
class Gradle : public testing::Test {
 protected:
  void SetUp() override {
    REQUIRE_TOOL(fs::exists(tools_dir() / "gradle8/bin") && fs::exists(tools_dir() / "gradle9/bin"),
                 "Gradle 8 and 9");
    fs::copy(source_dir() / "scenarios" / project(), box_ / "project", fs::copy_options::recursive);
    // On two cores, the optimizing compiler would take most of the time.
    if (project() == "gradle")
      box_.write("project/gradle.properties",
                 "org.gradle.jvmargs=-Xmx400m -XX:TieredStopAtLevel=1");
  }

  virtual std::string project() const { return "gradle"; }

  Finished in_project(const std::string& command) const {
    return box_.shell(fmt::format(
        "export PATH={}/gradle{}/bin:$PATH JAVA_HOME={} "
        ""
        "GRADLE_OPTS=\"-XX:TieredStopAtLevel=1 -Dorg.gradle.daemon.registry.base=$PWD/daemons\"\n"
        "cd project\n{}",
        tools_dir().string(), version_, jdk_home(kSystemJdk).string(), command));
  }

  Ran run(const std::string& arguments, const std::string& out = "out") const {
    const Finished finished =
        in_project(fmt::format("leakloop run --out ../{} {}", out, arguments));
    return {finished, read_run(box_ / out)};
  }

  // Its flags keep it from serving the project. Returns its pid.
  int start_unrelated_daemon() const {
    box_.write("other/settings.gradle", "");
    in_project("cd ../other && gradle -Dorg.gradle.jvmargs=-Xmx200m help");
    return box_.jvms().at(0);
  }

  Sandbox box_;
  int version_ = 8;
};

TEST_F(Gradle, ALeakingPluginIsFoundWithNoScenarioBesideAnotherDaemon) {
  const int unrelated = start_unrelated_daemon();
  const Ran ran =
      run("--set loop.iterations=9 --set loop.settle=0 -- gradle assemble --offline -Ptool=leaky");
  ASSERT_EQ(ran.code, 1) << ran.log();
  ASSERT_EQ(ran.result.targets.size(), 1U);
  ASSERT_EQ(ran.result.leaks.size(), 1U) << ran.out;
  EXPECT_EQ(ran.result.leaks[0].pins.at(0).cause, "thread-local");
  EXPECT_EQ(ran.result.leaks[0].pins.at(0).suspect, "com.acme.Tool.CURRENT");
  EXPECT_EQ(box_.jvms(), std::vector{unrelated});
}

TEST_F(Gradle, TheFixedPluginPassesInAWarmDaemonThatIsLeftRunning) {
  version_ = 9;
  in_project("gradle help --offline");
  const std::vector<int> warm = box_.jvms();
  const Ran ran = run("fixed.yaml --set loop.iterations=18");
  ASSERT_EQ(ran.code, 0) << ran.log();
  EXPECT_EQ(ran.result.targets.at(0).process.pid, warm.at(0));
  EXPECT_EQ(box_.jvms(), warm);
}

TEST_F(Gradle, APlainBuildPassesWithItsOwnFlagsAndOurs) {
  const std::string source = box_.read("project/src/main/java/com/acme/App.java");
  const Ran ran =
      run("plain.yaml --set loop.iterations=18 --set target.max_metaspace=300m --set "
          "target.jvm_args=-XX:+UseSerialGC "
          "--set 'teardown=cat $LEAKLOOP_OUT/daemons/gradle/*/*.log'");
  ASSERT_EQ(ran.code, 0) << ran.log();
  EXPECT_EQ(ran.result.targets.at(0).max_metaspace, 300 << 20);
  EXPECT_EQ(ran.result.targets.at(0).collector, "Serial");
  EXPECT_TRUE(contains(box_.read("out/logs/teardown.log"), "-Xmx400m"));
  EXPECT_CONTAINS(box_.read("out/logs/0009-run.log"), "2 executed");
  EXPECT_EQ(box_.read("project/src/main/java/com/acme/App.java"), source);
  EXPECT_TRUE(box_.jvms().empty());
}

TEST_F(Gradle, AReplacedDaemonNeverPassesThoughGradleExitsWithZero) {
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

class SlowGradle : public Gradle {
 protected:
  // Five runs against a daemon of Gradle 8, and five against one of Gradle 9.
  void expect_ten_passes(const std::string& arguments, bool recompiles_script) {
    fs::remove_all(box_ / "project/buildSrc");
    box_.write("project/build.gradle", "plugins { id 'java' }");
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

TEST_F(SlowGradle, AHealthyDaemonPassesTenTimesOutOfTenBesideAnother) {
  expect_ten_passes("", false);
}

TEST_F(SlowGradle, AnEditedBuildScriptPassesTenTimesOutOfTen) {
  expect_ten_passes("--set loop.before.edit=build.gradle", true);
}

TEST_F(SlowGradle, TheAndroidScenarioLoopsAPlainProject) {
  box_.write("project/gradlew", "#!/bin/sh\nexec gradle --offline \"$@\"");
  const Finished prepared = in_project(
      "chmod +x gradlew; echo \"tasks.register('assembleDebug') { dependsOn 'assemble' }\" "
      ">>build.gradle");
  const Ran ran =
      run(fmt::format("{}/scenarios/android/overnight.yaml --set dir=$PWD --set loop.duration=150s",
                      source_dir().string()));
  EXPECT_EQ(ran.code, 0) << prepared.err << ran.log();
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
  EXPECT_EQ(before.leaks.at(0).pins.at(0).cause, "thread-local");
  EXPECT_CONTAINS(before.leaks.at(0).pins.at(0).suspect, "KSObjectCacheManager");
  EXPECT_EQ(read_run(box_ / "out/2.0.21-1.0.26").verdict, Verdict::kPass) << ran.out;
  EXPECT_CONTAINS(box_.shell("leakloop compare out/2.0.21-1.0.25 out/2.0.21-1.0.26").out, "FIXED");
  EXPECT_TRUE(box_.jvms().empty());
}

}  // namespace
}  // namespace leakloop::test
