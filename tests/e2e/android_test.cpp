// The app of scenarios/android, built by the real Android plugin against a stand-in for the SDK.

#include <csignal>
#include <cstdlib>

#include <fmt/format.h>

#include "harness/os/waiting.h"
#include "support/text.h"
#include "tests/support/driver.h"
#include "tests/support/gradle.h"

namespace leakloop::test {
namespace {

class SlowAndroid : public Gradle {
 protected:
  std::string project() const override { return "android"; }

  void SetUp() override {
    Gradle::SetUp();
    if (IsSkipped()) return;
    REQUIRE_TOOL(has_maven() && !jdk_home(8).empty(), "Maven and JDK 8");
    const Finished made = box_.shell(shell_command(
        {source_dir() / "tests/fixtures/android_sdk.sh", box_ / "sdk",
         fetch_jar(box_, "org.robolectric:android-all:14-robolectric-10818077"), jdk_home(8)}));
    ASSERT_EQ(made.code, 0) << made.err;
    append("local.properties", "sdk.dir=" + (box_ / "sdk").string());
    append("gradle.properties", "android.builder.sdkDownload=false");
    box_.write("project/gradlew", "#!/bin/sh\nexec gradle \"$@\"");
    in_project("chmod +x gradlew");
  }
};

TEST_F(SlowAndroid, KspLeaksBeforeItsFixAndNotAfterIt) {
  const Ran ran = run("ksp.yaml");
  fmt::print("{}", ran.out);
  ASSERT_EQ(ran.code, 1) << ran.log();
  EXPECT_TRUE(fs::exists(box_ / "project/build/outputs/apk/debug/shop-debug.apk"));
  EXPECT_CONTAINS(read_run(box_ / "out/2.0.21-1.0.25").leaks.at(0).pins.at(0).suspect,
                  "KSObjectCacheManager");
  EXPECT_EQ(read_run(box_ / "out/2.0.21-1.0.26").verdict, Verdict::kPass);
  EXPECT_CONTAINS(box_.shell("leakloop compare out/2.0.21-1.0.25 out/2.0.21-1.0.26").out, "FIXED");
}

// LEAKLOOP_NIGHT_MINUTES makes the night longer.
TEST_F(SlowAndroid, TheOvernightScenarioOutlivesAKillAndPasses) {
  const char* minutes = std::getenv("LEAKLOOP_NIGHT_MINUTES");
  const std::string arguments =
      fmt::format("overnight.yaml --set loop.duration={}m", minutes == nullptr ? "8" : minutes);
  Child first =
      box_.start(in_project_command("exec leakloop run --out ../out " + arguments), "first.log");
  wait_until(
      [&] { return first.poll() || contains(box_.read("out/samples.jsonl"), R"("iteration":6,)"); },
      1800);
  ASSERT_FALSE(first.poll()) << box_.read("first.log");
  pause_for(2);  // So that the kill comes in the middle of a build.
  kill(first.pid(), SIGKILL);
  Sandbox::await_exit(first);

  const Ran ran = run(arguments + " --resume");
  fmt::print("{}", ran.log());
  EXPECT_EQ(ran.code, 0);
  EXPECT_FALSE(ran.has_note("new-series"));
  EXPECT_EQ(ran.result.targets.size(), 2U);
  EXPECT_TRUE(box_.jvms().empty());
}

}  // namespace
}  // namespace leakloop::test
