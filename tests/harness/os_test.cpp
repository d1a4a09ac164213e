#include <csignal>

#include "harness/loop/progress.h"
#include "harness/os/logs.h"
#include "harness/os/processes.h"
#include "harness/os/waiting.h"
#include "harness/workload/edits.h"
#include "tests/support/sandbox.h"

namespace leakloop::test {
namespace {

TEST(Children, AnExitCodeIsToldFromASignal) {
  const Sandbox box;
  EXPECT_EQ(box.shell("exit 9").code, 9);
  EXPECT_EQ(box.shell("kill -9 $$").code, -SIGKILL);
}

TEST(Children, ADaemonThatKeepsTheOutputOpenIsNotWaitedFor) {
  const Sandbox box;
  const int daemon = std::stoi(box.shell("sleep 600 & echo $!").out);
  EXPECT_TRUE(status_of(daemon));
}

TEST(Children, EndingOneEndsItsSessionAndNothingElse) {
  const Sandbox box;
  const Child other = box.start("sleep 600", "other.log");
  Child child = box.start("sleep 600 & echo $! started; wait", "child.log");
  box.await_text("child.log", "started");
  child.end();
  EXPECT_FALSE(status_of(std::stoi(box.read("child.log"))));
  EXPECT_TRUE(status_of(other.pid()));
}

TEST(Children, AMissingFolderIsAnError) {
  const Sandbox box;
  EXPECT_CONTAINS(error_of([&] { Child({"true", box / "gone", {}, box / "log"}); }), "gone");
}

TEST(Children, ACommandDoesNotRunIfItsFolderCannotBeEntered) {
  const Sandbox box;
  fs::create_directory(box / "closed");
  fs::permissions(box / "closed", static_cast<fs::perms>(0444));
  fs::permissions(box / "", fs::perms::all);
  const ActingAs nobody(65534, 65534);  // Root may enter any folder.
  EXPECT_CONTAINS(error_of([&] { Child({"echo ran", box / "closed", {}, box / "log"}); }),
                  "Permission denied");
  pause_for(0.2);
  EXPECT_EQ(box.read("log"), "");
}

TEST(Logs, AreFollowedThroughGrowthCutsAndRotation) {
  const Sandbox box;
  box.write("log", "old\n");
  LogFollower follower(box / "log", LogFollower::From::kEnd);
  const auto after = [&](const std::string& command) {
    box.shell(command);
    std::string lines;
    follower.read_lines([&](std::string_view line) { lines.append(line).append(";"); });
    return lines;
  };
  EXPECT_EQ(after("printf 'one\\ntw' >>log"), "one;");
  EXPECT_EQ(after("echo o >>log"), "two;");
  EXPECT_EQ(after("echo cut >log"), "cut;");
  EXPECT_EQ(after("echo last >>log; mv log log.1; echo new >log"), "last;new;");
}

TEST(Logs, AreTrimmedToTheirEnd) {
  const Sandbox box;
  box.write("log", std::string(5000, 'x') + "\n\x1B[31mthe end\n");
  trim_log(box / "log", 1000);
  EXPECT_LE(fs::file_size(box / "log"), 1000U);
  EXPECT_CONTAINS(tail_of(box / "log"), "\uFFFD[31mthe end");
}

TEST(Edits, AreNewEachTimeAndUndoneByAnyProcess) {
  const Sandbox box;
  const fs::path file = box.write("A.java", "class A {}\r\n");
  Edits edits(box / "run");
  edits.apply(file, "// {n}", "one");
  edits.apply(file, "// {n}", "two");
  EXPECT_EQ(box.read("A.java"), "class A {}\r\n\n// two\n");
  EXPECT_FALSE(Edits(box / "run").restore().at(0).differs);
  EXPECT_EQ(box.read("A.java"), "class A {}\r\n");
  EXPECT_TRUE(Edits(box / "run").restore().empty());
}

TEST(Edits, KeepWhatTheUserChangedMeanwhile) {
  const Sandbox box;
  Edits edits(box / "run");
  edits.apply(box.write("A.java", "class A {}\n"), "// {n}", "one");
  box.shell("echo 'class Mine {}' >>A.java");
  EXPECT_TRUE(edits.restore().at(0).differs);
  EXPECT_EQ(box.read("A.java"), "class A {}\nclass Mine {}\n");
}

TEST(Sparkline, ShowsARiseAndHidesAWobble) {
  EXPECT_EQ(sparkline({0, 1, 2, 3, 4, 5, 6, 7}, 8), "▁▂▃▄▅▆▇█");
  EXPECT_EQ(sparkline({10000, 10001, 10000}, 8), "▁▁▁");
}

}  // namespace
}  // namespace leakloop::test
