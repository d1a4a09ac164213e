// Real Gradle daemons and Tomcat, with the default settings. With LEAKLOOP_RECORD set, each run's
// evidence replaces its copy in tests/data/recorded.

#include "tests/support/recordings.h"

#include <cstdlib>

#include <fmt/format.h>

#include "support/regex.h"
#include "support/text.h"
#include "tests/support/gradle.h"

namespace leakloop::test {
namespace {

void check_and_record(const Recording& recording, const Sandbox& box, const Ran& ran) {
  fmt::print("{}", ran.out);
  ASSERT_FALSE(ran.result.targets.empty()) << ran.log();
  expect_as_recorded(recording, ran.result, ran.result.targets.front().dumps.size());
  if (std::getenv("LEAKLOOP_RECORD") == nullptr) return;
  // Gradle names its loaders after their folders, which say nothing outside this test.
  const fs::path archive = source_dir() / "tests/data/recorded" / (recording.name + ".tar.xz");
  const Finished packed = box.shell(fmt::format(
      R"(cd out && sed -i -E "s,[/a-z-]*-test-\w{{6}},,g; s,$HOME,~,g" result.json *.jsonl && )"
      "tar -cJf {} --owner 0 --group 0 --numeric-owner result.json *.jsonl",
      shell_quoted(archive.string())));
  EXPECT_EQ(packed.code, 0) << packed.err;
}

class RecordedGradle : public Gradle, public testing::WithParamInterface<Recording> {};

TEST_P(RecordedGradle, GetsTheRightVerdict) {
  const Recording& recording = GetParam();
  jdk_ = recording.jdk;
  REQUIRE_TOOL(!jdk_home(jdk_).empty(), fmt::format("JDK {}", jdk_));
  add_fixture("gradle/Cases.java", "buildSrc/src/main/java/com/acme");
  append("build.gradle", recording.script);
  if (contains(recording.settings, ".kts")) {
    fs::remove(box_ / "project/build.gradle");
    append("build.gradle.kts", "plugins { java }");
  }
  check_and_record(recording, box_, run(recording.settings));
}

using SlowSoftGrowth = Gradle;

// A second daemon is looped for longer, to check the forecast. When it quits is left open, since it
// watches an average over its last collections, and so notices late.
TEST_F(SlowSoftGrowth, SaysAtWhichBuildTheDaemonWillReachItsLimit) {
  const Recording recording = gradle_recordings().back();
  add_fixture("gradle/Cases.java", "buildSrc/src/main/java/com/acme");
  append("build.gradle", recording.script);
  // Without its optimizing compiler, HotSpot drops soft references after a fraction of the time.
  const std::string settings =
      recording.settings + " --set target.jvm_args=-XX:TieredStopAtLevel=4";
  const Ran early = run(settings + " --set loop.iterations=10");
  ASSERT_EQ(early.code, 0) << early.log();
  int build = 0;
  ASSERT_TRUE(partial_match(early.note("soft-only"), R"(at about build (\d+) the daemon)", &build))
      << early.out;
  const Ran whole = run(settings + " --set loop.iterations=22", "whole");
  constexpr int64_t kLimit = (128 << 20) / 5 * 4;
  const auto& samples = whole.result.targets.at(0).samples;
  const auto full = std::ranges::find_if(
      samples, [](const Sample& sample) { return sample.metaspace_used >= kLimit; });
  ASSERT_NE(full, samples.end()) << whole.log();
  EXPECT_NEAR(full->iteration, build, 3);
}

class RecordedTomcat : public testing::TestWithParam<Recording> {};

TEST_P(RecordedTomcat, GetsTheRightVerdict) {
  const Recording& recording = GetParam();
  REQUIRE_TOOL(fs::exists("/usr/share/tomcat10-admin"), "Tomcat 10");
  REQUIRE_TOOL(!jdk_home(recording.jdk).empty(), fmt::format("JDK {}", recording.jdk));
  const Sandbox box;
  fs::copy(source_dir() / "scenarios/tomcat", box / "", fs::copy_options::recursive);
  fs::copy(source_dir() / "tests/fixtures/tomcat/CaseListener.java", box / "app/com/acme");
  std::string settings = fmt::format("{} --set env.JAVA_HOME={}", recording.settings,
                                     jdk_home(recording.jdk).string());
  if (contains(settings, "jsp")) {
    box.write("page.jsp", "<%= 6 * 7 %>");
    box.write("conf/web.xml",
              "<web-app><servlet><servlet-name>jsp</servlet-name><servlet-class>org.apache.jasper."
              "servlet.JspServlet</servlet-class></servlet><servlet-mapping><servlet-name>jsp"
              "</servlet-name><url-pattern>*.jsp</url-pattern></servlet-mapping></web-app>");
    settings +=
        " --set 'setup=./tomcat.sh set-up && jar uf $LEAKLOOP_OUT/tomcat/shop.war page.jsp'"
        " --set 'loop.after=curl -fsS 127.0.0.1:$(cat $LEAKLOOP_OUT/tomcat/port)/shop/page.jsp | "
        "grep 42'";
  }
  check_and_record(recording, box, run(box, settings));
}

std::string name_of_recording(const testing::TestParamInfo<Recording>& info) {
  return identifier(info.param.name);
}

INSTANTIATE_TEST_SUITE_P(Slow, RecordedGradle, testing::ValuesIn(gradle_recordings()),
                         name_of_recording);
INSTANTIATE_TEST_SUITE_P(Slow, RecordedTomcat, testing::ValuesIn(tomcat_recordings()),
                         name_of_recording);

}  // namespace
}  // namespace leakloop::test
