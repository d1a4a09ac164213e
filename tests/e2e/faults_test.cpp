// Each fault is injected into a real run.

#include <csignal>
#include <cstdlib>
#include <sstream>
#include <utility>

#include <fmt/format.h>

#include "harness/os/processes.h"
#include "harness/os/waiting.h"
#include "support/text.h"
#include "tests/support/java.h"

namespace leakloop::test {
namespace {

class Faults : public testing::Test {
 protected:
  // A run of the host in which `command` follows the reload of that iteration.
  static std::string at_iteration(int iteration, const std::string& command,
                                  const Host& host = {}) {
    return launching(host) +
           fmt::format("  after: |\n    [ $LEAKLOOP_ITERATION != {} ] || {{ {}; }}\n", iteration,
                       command);
  }

  // Returns once that run is in that iteration, where it stays.
  Child start_stuck_run(const Host& host = {}, int iteration = 5) {
    box_.write("A.java", "class A {}");
    box_.write("scenario.yaml",
               at_iteration(iteration, "test -e stuck || { echo yes >stuck; sleep 600; }", host) +
                   "  before: {edit: A.java}\nteardown: echo yes >torn-down\n");
    const Child child = box_.start("exec leakloop run scenario.yaml --out out", "leakloop.log");
    box_.await_text("stuck", "yes");
    return child;
  }

  // A file system of this size for the run folder, and a copy of that folder when it is over.
  Ran run_on_small_disk(const std::string& size, const std::string& yaml) const {
    box_.write("scenario.yaml", yaml);
    box_.write("small.sh", fmt::format("mkdir disk; mount -t tmpfs -o size={} none disk\n"
                                       "leakloop run scenario.yaml --out disk/out; status=$?\n"
                                       "cp -r disk/out out; exit $status",
                                       size));
    const Finished finished = box_.shell("unshare --mount sh small.sh");
    return {finished, read_run(box_ / "out")};
  }

  void expect_failed(const Ran& ran, const std::string& reason) const {
    EXPECT_EQ(ran.code, 4) << ran.log();
    EXPECT_CONTAINS(ran.result.reason, reason);
    EXPECT_GE(ran.result.targets.at(0).samples.size(), 5U);
    EXPECT_TRUE(box_.jvms().empty());
  }

  Sandbox box_;
};

TEST_F(Faults, AFailedCommandFailsTheRunWithTheEndOfItsLog) {
  const Ran ran = run_scenario(box_, at_iteration(5, "echo it broke; exit 9"));
  expect_failed(ran, "In iteration 5, loop.after exited with status 9");
  EXPECT_CONTAINS(ran.out, "it broke");
}

TEST_F(Faults, AFileToEditThatGoesInMidRunStillGivesAResult) {
  box_.write("A.java", "");
  const Ran ran = run_scenario(box_, launching({}),
                               "--set 'loop.before={edit: A.java}' --set 'loop.after=rm A.java'");
  EXPECT_EQ(ran.code, 3) << ran.log();
  EXPECT_CONTAINS(ran.result.reason, "A.java: No such file");
  EXPECT_EQ(fs::status(box_ / "out/originals").permissions(), fs::perms::owner_all);
}

TEST_F(Faults, AFailedSetupStillRunsTeardown) {
  const Ran ran =
      run_scenario(box_, launching({}) + "setup: exit 1\nteardown: echo yes >torn-down");
  EXPECT_EQ(ran.code, 4);
  EXPECT_EQ(box_.read("torn-down"), "yes\n");
}

TEST_F(Faults, ACommandThatIgnoresSigtermTimesOut) {
  const Ran ran =
      run_scenario(box_, at_iteration(5, "trap '' TERM; sleep 600 & echo $! >child; wait"),
                   "--set loop.timeout=2s");
  expect_failed(ran, "timed out after 2 s");
  EXPECT_FALSE(status_of(std::stoi(box_.read("child"))));
}

TEST_F(Faults, ATargetThatDiesFailsTheRun) {
  expect_failed(run_scenario(box_, at_iteration(5, "kill -9 $LEAKLOOP_PID")), "died");
  expect_failed(run_scenario(box_, at_iteration(5, "kill -9 $LEAKLOOP_PID; sleep 600")),
                "outlived its target");
}

TEST_F(Faults, AFrozenTargetTimesOut) {
  expect_failed(run_scenario(box_, at_iteration(5, "kill -STOP $LEAKLOOP_PID")), "SIGSTOP");
}

TEST_F(Faults, AReplacedTargetFailsTheRun) {
  const int second = start_host(box_, {});
  box_.write("host.pid", std::to_string(start_host(box_, {})));
  const Ran ran = run_scenario(
      box_, scenario_for("pid_file: host.pid") + fmt::format("  after: echo {} >host.pid", second));
  EXPECT_EQ(ran.code, 4);
  EXPECT_CONTAINS(ran.result.reason, fmt::format("was replaced by pid {}", second));
  EXPECT_EQ(box_.jvms().size(), 2U);
}

TEST_F(Faults, ARedeployThatDoesNothingIsInconclusive) {
  const Ran ran = run_scenario(
      box_, launching({}), "--set " + shell_quoted("loop.run=" + request("/idle?action=redeploy")));
  EXPECT_EQ(ran.code, 3) << ran.log();
  EXPECT_CONTAINS(ran.result.reason, "allow_idle");
  EXPECT_CONTAINS(ran.err, "nothing unloaded");
}

TEST_F(Faults, FlakyBuildsAreToleratedUpToTheStatedNumber) {
  const std::string yaml =
      launching({}) + "  after: test $((LEAKLOOP_ITERATION % 10)) != 5\n  on_failure: continue";
  const Ran ran = run_scenario(box_, yaml);
  EXPECT_EQ(ran.code, 0) << ran.log();
  EXPECT_TRUE(ran.has_note("flaky"));
  EXPECT_TRUE(ran.result.targets.at(0).samples.at(15).failed);
  expect_failed(run_scenario(box_, yaml, "--set loop.max_failures=2"), "iteration 25");
}

TEST_F(Faults, AnInterruptCleansUpAndKeepsTheResults) {
  for (const int signal : {SIGINT, SIGTERM}) {
    box_.shell("rm -rf out stuck torn-down");
    Child child = start_stuck_run();
    kill(child.pid(), signal);
    EXPECT_EQ(Sandbox::await_exit(child), 130);
    EXPECT_TRUE(box_.jvms().empty());
    EXPECT_EQ(box_.read("torn-down"), "yes\n");
    EXPECT_EQ(box_.read("A.java"), "class A {}");
    EXPECT_EQ(read_run(box_ / "out").verdict, Verdict::kInterrupted);
    EXPECT_EQ(lines_of(box_.read("out/samples.csv")).size(), 6U);
  }
}

TEST_F(Faults, AKilledRunIsReportedAndResumedWithTheSameJvm) {
  Child child = start_stuck_run({"static-field"});
  EXPECT_CONTAINS(box_.read("out/report.html"), "running");
  EXPECT_CONTAINS(run(box_, "scenario.yaml --resume").err, "in use by another run");
  kill(child.pid(), SIGKILL);
  Sandbox::await_exit(child);
  const int jvm = box_.jvms().at(0);
  box_.shell(R"(printf '{"iteration": 5, "tar' >>out/samples.jsonl)");  // As after a power cut.

  const Finished report = box_.shell("leakloop report out");
  EXPECT_CONTAINS(report.out, "killed after 4 iterations");
  EXPECT_CONTAINS(report.err, "leakloop restore out");
  EXPECT_CONTAINS(box_.shell("leakloop restore out").out, "A.java");
  EXPECT_EQ(box_.read("A.java"), "class A {}");
  EXPECT_CONTAINS(run(box_, "scenario.yaml").err, "holds an earlier run");

  const Ran resumed = run(box_, "scenario.yaml --resume");
  EXPECT_EQ(resumed.code, 1) << resumed.log();
  EXPECT_EQ(resumed.result.targets.at(0).process.pid, jvm);
  EXPECT_EQ(resumed.result.targets.at(0).samples.size(), 31U);
  EXPECT_FALSE(resumed.has_note("new-series"));
  EXPECT_TRUE(box_.jvms().empty());
}

TEST_F(Faults, TheFirstFindingShowsAtEightAndOutlastsCtrlC) {
  Child child = start_stuck_run({"static-field"}, 9);
  EXPECT_CONTAINS(box_.read("leakloop.log"), "finding after iteration 8, not yet confirmed");
  for (const char* file : {"leakloop.log", "out/report.html"})
    EXPECT_CONTAINS(box_.read(file), "fixture.Holders.listeners");
  kill(child.pid(), SIGINT);
  EXPECT_EQ(Sandbox::await_exit(child), 130);
  const RunResult result = read_run(box_ / "out");
  EXPECT_CONTAINS(result.reason, "Not confirmed: ");
  EXPECT_EQ(result.leaks.at(0).pins.at(0).generations, (std::vector{1, 2, 3, 4, 5, 6, 7}));
}

TEST_F(Faults, AResumedRunGoesOnFromItsLivesAndFindings) {
  Child child = start_stuck_run({"every-fourth"}, 20);
  kill(child.pid(), SIGKILL);
  Sandbox::await_exit(child);
  const std::string findings = box_.read("out/findings.jsonl");
  ASSERT_NE(findings, "");
  box_.shell(R"(printf '{"itera' | tee -a out/findings.jsonl >>out/lives.jsonl)");
  box_.shell(
      "for dump in out/dumps/*; do cp $dump ${dump%-*}-0019.hprof; done");  // It has no record.
  const Ran resumed = run(box_, "scenario.yaml --resume");
  ASSERT_EQ(resumed.code, 1) << resumed.log();
  EXPECT_TRUE(box_.read("out/findings.jsonl").starts_with(findings));
  EXPECT_EQ(box_.shell("ls out/dumps | wc -l").out, "2\n");
  const std::vector<int>& generations = resumed.result.leaks.at(0).pins.at(0).generations;
  EXPECT_EQ(std::vector(generations.begin(), generations.begin() + 4), (std::vector{4, 8, 12, 16}));
}

TEST_F(Faults, AResumedRunLeavesTheJvmsLoggingAsItWas) {
  const int pid = start_host(box_, {});
  const std::string yaml = scenario_for(fmt::format("pid: {}", pid)) +
                           "  after: test -e killed || { touch killed; kill -9 $PPID; }";
  EXPECT_NE(run_scenario(box_, yaml).code, 0);
  EXPECT_EQ(run(box_, "scenario.yaml --resume").code, 0);
  const std::string outputs = box_.shell(fmt::format("jcmd {} VM.log list", pid)).out;
  EXPECT_CONTAINS(outputs, "stderr");
  EXPECT_LACKS(outputs, "classes-");
}

TEST_F(Faults, AFolderWithTheUsersOwnFilesIsRefused) {
  const std::string yaml = "# mine\n" + launching({});
  box_.write("scenario.yaml", yaml);
  EXPECT_CONTAINS(run(box_, "scenario.yaml", ".").err, "would overwrite");
  EXPECT_EQ(box_.read("scenario.yaml"), yaml);
}

TEST_F(Faults, ResumingWithAnotherJvmStartsANewSeries) {
  Child child = start_stuck_run();
  kill(child.pid(), SIGINT);
  Sandbox::await_exit(child);
  const Ran resumed = run(box_, "scenario.yaml --resume");
  EXPECT_EQ(resumed.code, 0) << resumed.log();
  EXPECT_TRUE(resumed.has_note("new-series"));
  EXPECT_EQ(resumed.result.targets.at(0).samples.size(), 31U);
  EXPECT_EQ(lines_of(box_.read("out/samples.jsonl")).size(), 36U);
}

TEST_F(Faults, NoRoomForADumpIsInconclusive) {
  REQUIRE_TOOL(box_.shell("unshare --mount true").code == 0, "the right to unshare");
  const Ran ran = run_on_small_disk("4m", launching({"static-field"}));
  EXPECT_EQ(ran.code, 3) << ran.log();
  EXPECT_CONTAINS(ran.result.reason, "disk is too full");
  EXPECT_EQ(ran.result.targets.at(0).samples.size(), 9U);
}

TEST_F(Faults, ADiskThatFillsUpIsInconclusive) {
  REQUIRE_TOOL(box_.shell("unshare --mount true").code == 0, "the right to unshare");
  const Ran ran = run_on_small_disk("4m", at_iteration(5, "cat /dev/zero >disk/filler || true"));
  EXPECT_EQ(ran.code, 3) << ran.log();
  EXPECT_CONTAINS(ran.result.reason, "No space left");
  EXPECT_GE(ran.result.targets.at(0).samples.size(), 5U);
}

TEST_F(Faults, ADumpThatTheTargetCannotWriteIsInconclusive) {
  const int pid = start_host(box_, {"static-field"}, "ulimit -f 1000; exec ");
  const Ran ran = run_scenario(box_, scenario_for(fmt::format("pid: {}", pid)));
  EXPECT_EQ(ran.code, 3) << ran.log();
  EXPECT_CONTAINS(ran.result.reason, "could not write its dump");
  EXPECT_TRUE(fs::is_empty(box_ / "out/dumps"));
}

TEST_F(Faults, TheSideFilesOfAnInterruptedDumpDoNotStopTheNext) {
  REQUIRE_TOOL(!jdk_home(25).empty(), "JDK 25");
  const Ran ran = run_scenario(
      box_,
      at_iteration(
          5,
          "mkdir -p $LEAKLOOP_OUT/dumps/unfinished-$LEAKLOOP_PID; "
          "touch $LEAKLOOP_OUT/dumps/unfinished-$LEAKLOOP_PID/writing-$LEAKLOOP_PID.part.p0",
          {"static-field", 25}),
      "--set loop.iterations=6");
  EXPECT_EQ(ran.code, 1) << ran.log();
  EXPECT_LACKS(box_.shell("ls -R out/dumps").out, "writing");
}

TEST_F(Faults, LogsAndDumpsKeepToTheirBudgets) {
  const Ran ran = run_scenario(box_, launching({}) +
                                         "  after: head -c 3000000 /dev/zero\n"
                                         "logs: {max_size: 1m}\ndump: {every: 10, keep: 1}");
  EXPECT_EQ(ran.code, 0) << ran.log();
  EXPECT_LE(std::stoi(box_.shell("du -sk out/logs").out), 1024);
  EXPECT_TRUE(fs::exists(box_ / "out/logs/0030-after.log"));
  EXPECT_EQ(box_.shell("ls out/dumps").out, "host-0030.hprof\n");
  EXPECT_EQ(run_scenario(box_, launching({"static-field"}) + "dump: {max_size: 1m}").code, 1);
  EXPECT_TRUE(fs::is_empty(box_ / "out/dumps"));
}

TEST_F(Faults, AClassLogOverItsBudgetStartsAfreshAndGoesOn) {
  const Ran ran =
      run_scenario(box_, launching({}) +
                             "  after: cat $LEAKLOOP_OUT/logs/classes-*.log | wc -c >>sizes\n"
                             "logs: {max_size: 24k}");
  ASSERT_EQ(ran.code, 0) << ran.log();
  const std::string sizes = box_.read("sizes");
  int restarts = 0;
  int before = 0;
  for (const std::string_view line : lines_of(sizes)) {
    const int size = std::stoi(std::string(line));
    EXPECT_GT(size, 0) << sizes;
    if (size < std::exchange(before, size)) ++restarts;
  }
  EXPECT_GE(restarts, 2) << sizes;
}

TEST(SlowSoak, MemoryAndOpenFilesStayFlat) {
  const char* wanted = std::getenv("LEAKLOOP_SOAK_ITERATIONS");
  const int iterations = wanted == nullptr ? 10'000 : std::stoi(wanted);
  const Sandbox box;
  box.write(
      "scenario.yaml",
      launching({.flags = "-XX:+UseSerialGC"}) + fmt::format("  iterations: {}\n", iterations) +
          "  after: test $((LEAKLOOP_ITERATION % 1000)) != 0 || echo $(ls /proc/$PPID/fd | wc -l) "
          "$(grep VmHWM /proc/$PPID/status | tr -cd 0-9) >>use\nlogs: {max_size: 8m}");
  const Ran ran = run(box, "scenario.yaml");
  ASSERT_EQ(ran.code, 0) << ran.out;
  std::vector<std::pair<int, int>> files_and_kibibytes;
  std::istringstream use(box.read("use"));
  for (std::pair<int, int> each; use >> each.first >> each.second;)
    files_and_kibibytes.push_back(each);
  const auto [early_files, early_peak] = files_and_kibibytes.at(3);
  const auto [late_files, late_peak] = files_and_kibibytes.back();
  EXPECT_NEAR(late_files, early_files, 2);
  EXPECT_LT(late_peak - early_peak, 3000);
  EXPECT_EQ(std::stoi(box.shell("wc -l <out/samples.csv").out), iterations + 2);
  fmt::print("open files and peak KiB after each thousand:\n{}", box.read("use"));
}

}  // namespace
}  // namespace leakloop::test
