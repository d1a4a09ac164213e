// loop.until and send, on a host that is driven by typing.

#include <csignal>

#include <fmt/format.h>

#include "support/text.h"
#include "tests/support/java.h"

namespace leakloop::test {
namespace {

// Its `after` fails unless the wait has lasted until this iteration's own answer.
std::string typing(const std::string& line, const std::string& until = "{log: loaded}") {
  return fmt::format(
      "target:\n  launch: exec java -XX:TieredStopAtLevel=1 -cp {} fixture.Console\n  ready: "
      "{{log: ready>}}\n"
      "loop:\n  run: {{send: {}}}\n  until: {}\n  after: test -f done-$LEAKLOOP_ITERATION\n"
      "  iterations: 12\n  confirm: 0\n  settle: 100ms\n",
      shell_quoted((binary_dir() / "tests/fixtures/host.jar").string()), line, until);
}

TEST(Waiting, OnlyALineOfThisIterationCounts) {
  for (const auto& [line, code] : {std::pair("load", 0), std::pair("keep", 1)}) {
    const Sandbox box;
    const Ran ran = run_scenario(box, typing(line));
    EXPECT_EQ(ran.code, code) << ran.log();
    EXPECT_EQ(box.shell("find out -type p").out, "");
  }
}

TEST(Waiting, ACommandIsTriedAgainAndCanReadTheTargetsLog) {
  const Sandbox box;
  const Ran ran = run_scenario(
      box, typing("load", R"({command: 'grep -q "loaded $LEAKLOOP_ITERATION$" "$LEAKLOOP_LOG"'})"));
  EXPECT_EQ(ran.code, 0) << ran.log();
}

TEST(Waiting, AFailureSaysWhyWithTheEndOfTheLog) {
  for (const auto& [line, until, cause] : std::vector<std::array<std::string, 3>>{
           {"laod", "{log: loaded, timeout: 1s}",
            "Iteration 1 failed: waiting for loaded timed out"},
           {"laod", "{log: loaded, fail_on: unknown}", "its log says \"unknown command laod\""},
           {"quit", "{log: loaded}", "died"}}) {
    const Sandbox box;
    const Ran ran = run_scenario(box, typing(line, until));
    EXPECT_EQ(ran.code, 4) << ran.log();
    EXPECT_CONTAINS(ran.result.reason, cause);
    EXPECT_CONTAINS(ran.result.log_tail, "ready>");
  }
}

TEST(Waiting, ATargetThatNeverReadsFailsTheRunAndDoesNotStallIt) {
  const Sandbox box;
  const Ran ran =
      run_scenario(box, launching({}) + fmt::format("  before: {{send: {}}}\n  iterations: 400",
                                                    std::string(4000, 'x')));
  EXPECT_EQ(ran.code, 4) << ran.log();
  EXPECT_CONTAINS(ran.result.reason, "does not read its input");
}

TEST(Waiting, AResumedRunGoesOnTypingToTheSameJvm) {
  const Sandbox box;
  box.write("s.yaml", typing("keep"));
  Child first =
      box.start("exec leakloop run s.yaml --out out --set loop.iterations=1000", "first.log");
  box.await_text("out/samples.jsonl", R"("iteration":3,)");
  kill(first.pid(), SIGKILL);
  Sandbox::await_exit(first);
  const int pid = box.jvms().at(0);
  const Ran ran = run(box, "s.yaml --resume --set loop.iterations=30");
  EXPECT_EQ(ran.code, 1) << ran.log();
  EXPECT_EQ(ran.result.targets.at(0).process.pid, pid);
}

}  // namespace
}  // namespace leakloop::test
