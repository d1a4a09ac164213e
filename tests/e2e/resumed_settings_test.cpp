// --resume keeps the values of --set.

#include <fmt/format.h>

#include "harness/store/run_folder.h"
#include "support/text.h"
#include "tests/support/java.h"

namespace leakloop::test {
namespace {

class ResumedSettings : public testing::Test {
 protected:
  // Runs `leakloop COMMAND` with these settings until its second iteration, and resumes it with the
  // newer ones. `tail` ends both command lines.
  Finished interrupt_and_resume(const std::string& command, const std::string& settings,
                                const std::string& newer, const std::string& tail = "") const {
    const std::string stop =
        "loop.after='[ $LEAKLOOP_ITERATION != 2 ] || [ -e stopped ] || "
        "{ touch stopped; kill $PPID; sleep 60; }'";
    const Finished first = box_.shell(fmt::format("leakloop {} --out out --set {} {} {}", command,
                                                  shell_quoted(stop), settings, tail));
    EXPECT_EQ(first.code, 130) << first.out << first.err;
    return box_.shell(fmt::format("leakloop {} --out out --resume {} {}", command, newer, tail));
  }

  Sandbox box_;
};

TEST_F(ResumedSettings, AreKeptUnlessTheyAreSetAgain) {
  box_.write("s.yaml", launching({}) + "teardown: echo \"$KEPT,$REPLACED\" >seen");
  const Finished resumed = interrupt_and_resume(
      "run s.yaml",
      "--set name=other --set \"env.KEPT=it's --set a b\" --set env.REPLACED=old "
      "--set loop.duration=1ms --set loop.duration=1h",
      "--set env.REPLACED=new --set loop.iterations=9");
  EXPECT_EQ(resumed.code, 0) << resumed.out << resumed.err;
  EXPECT_EQ(box_.read("seen"), "it's --set a b,new\n");
  EXPECT_CONTAINS(box_.read("out/scenario.yaml"), "iterations: 9");
  EXPECT_LACKS(box_.read("out/scenario.yaml"), "duration");
}

TEST_F(ResumedSettings, ReachEachCellOfEachScenario) {
  box_.write("a.yaml", launching({}) + "matrix: {V: [1, 2]}");
  box_.write("b.yaml", launching({}));
  const Finished resumed = interrupt_and_resume("run a.yaml b.yaml", "--set loop.iterations=9", "");
  EXPECT_EQ(resumed.code, 0) << resumed.out << resumed.err;
  const Batch batch = std::get<Batch>(read_folder(box_ / "out"));
  ASSERT_EQ(batch.cells.size(), 3U);
  for (const Cell& cell : batch.cells)
    EXPECT_CONTAINS(box_.read("out/" + cell.folder + "/scenario.yaml"), "iterations: 9");
}

TEST_F(ResumedSettings, AreKeptByReload) {
  box_.write("Use.java", "class Use { public static void main(String[] words) {} }");
  const Finished resumed =
      interrupt_and_resume("reload --driver Use.java", "--set loop.iterations=9", "");
  EXPECT_EQ(resumed.code, 0) << resumed.out << resumed.err;
  // The host was ended, so a new series of nine follows the first two.
  EXPECT_EQ(read_run(box_ / "out").iterations, 2 + 9);
}

TEST_F(ResumedSettings, AreNotTakenFromTheWordsOfALoopedCommand) {
  const int pid = start_host(box_, {});
  box_.write("reload.sh", request("/reload"));
  const Finished resumed = interrupt_and_resume(
      "run", fmt::format("--set 'target={{pid: {}}}' --set loop.iterations=9", pid), "",
      "-- sh reload.sh --set no.such=key");
  EXPECT_EQ(resumed.code, 0) << resumed.out << resumed.err;
  EXPECT_EQ(read_run(box_ / "out").iterations, 9);
}

}  // namespace
}  // namespace leakloop::test
