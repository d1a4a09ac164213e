// What a pull request or a night needs of a run: caps, budgets, known leaks, suites and matrices.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "support/regex.h"
#include "support/text.h"
#include "tests/support/java.h"

namespace leakloop::test {
namespace {

class Gate : public testing::Test {
 protected:
  nlohmann::json json_in(const fs::path& file) const {
    return nlohmann::json::parse(box_.read(file));
  }

  Sandbox box_;
};

TEST_F(Gate, AHealthyRunCostsOneCollectionAnIterationAndNoDump) {
  const Ran ran = run_scenario(box_, launching({}), "--set loop.settle=1h");
  ASSERT_EQ(ran.code, 0) << ran.log();
  EXPECT_TRUE(ran.result.notes.empty()) << ran.out;
  EXPECT_TRUE(fs::is_empty(box_ / "out/dumps"));
  EXPECT_CONTAINS(lines_of(box_.read("out/lives.jsonl")).at(20), R"("generation":19,)");
  const Sample& sample = ran.result.targets.at(0).samples.at(20);
  EXPECT_EQ(sample.collections, 1);
  EXPECT_GT(sample.unloaded, 0);
  EXPECT_GT(sample.heap_used, 100'000);
  EXPECT_GE(sample.metaspace_committed, sample.metaspace_used);
  // The host has one loader of its own beside the plugin's.
  EXPECT_CONTAINS(ran.err, "iteration 30/30 host: 2 loaders");
  // A pipe gets the first, the last, and one line in ten seconds.
  EXPECT_LE(std::ranges::count(ran.err, '\n'), 4 + ran.result.seconds / 10) << ran.err;
  EXPECT_LACKS(ran.log(), "\x1B");
}

TEST_F(Gate, AFindingIsPrintedOnceAndLeavesTheLackOfUnloadingToTheJson) {
  const Ran ran = run_scenario(box_, launching({"static-field"}));
  ASSERT_EQ(ran.code, 1) << ran.log();
  EXPECT_CONTAINS(ran.note("nothing-unloaded"), "loaded classes and unloaded none");
  for (const std::string& text :
       {ran.log(), box_.read("out/report.html"), box_.read("out/summary.md")})
    EXPECT_LACKS(text, "nothing-unloaded");
  EXPECT_CONTAINS(ran.out, "Fix:");
  EXPECT_LACKS(ran.err, "Fix:");
}

TEST_F(Gate, ATerminalGetsOneLiveLine) {
  box_.write("s.yaml", launching({}));
  const Finished ran = box_.shell("TERM=xterm script -qec 'leakloop run s.yaml' /dev/null");
  EXPECT_CONTAINS(ran.out, "\r\x1B[K20/30");
  EXPECT_CONTAINS(ran.out, " left  2 loaders  ▁");
  EXPECT_CONTAINS(ran.out, "PASS\x1B[0m");
}

TEST_F(Gate, TargetsWhoseNamesDifferOnlyInOddCharactersKeepTheirOwnLogs) {
  const std::string target =
      fmt::format("launch: {}\n    ready: {{log: listening}}", Host().command());
  run_scenario(box_,
               scenario_for(fmt::format("- name: a b\n    {0}\n  - name: a-b\n    {0}", target)),
               "--set loop.iterations=1");
  EXPECT_EQ(box_.shell("ls out/logs/*launch*").out,
            "out/logs/a-b-0-launch.log\nout/logs/a-b-launch.log\n");
}

TEST_F(Gate, ALeakEndsItsRunJustBeforeTheForecastCap) {
  const std::string yaml = launching({"static-field", kSystemJdk, "", "WEIGHT=600"});
  const std::string cap = "--set target.max_metaspace=24m --set loop.iterations=";
  const Ran early = run_scenario(box_, yaml, cap + "18");
  ASSERT_EQ(early.code, 1) << early.log();
  const int forecast = early.result.targets.at(0).forecast.value_or(0);

  const Ran full = run_scenario(box_, yaml, cap + "1000");
  ASSERT_EQ(full.code, 1) << full.log();
  EXPECT_TRUE(full.result.targets.at(0).cut_short);
  EXPECT_LACKS(box_.read("out/logs/host-launch.log"), "OutOfMemoryError");
  EXPECT_NEAR(forecast, full.result.iterations, 0.25 * full.result.iterations);

  box_.shell("leakloop report out --accept --known known.yaml");
  const Ran accepted = run_scenario(box_, yaml + "assert: {known: known.yaml}", cap + "1000");
  EXPECT_EQ(accepted.code, 0) << accepted.log();
  EXPECT_TRUE(accepted.has_note("known-leak"));
}

// With all loaders in the warm-up, nothing warns of the cap.
TEST_F(Gate, ADumpThatIsWrittenOnOutOfMemoryErrorConvicts) {
  const Ran ran = run_scenario(
      box_, launching({"static-field", kSystemJdk, "", "WEIGHT=2000"}),
      "--set target.max_metaspace=24m --set loop.warmup=500 --set loop.iterations=1000");
  ASSERT_EQ(ran.code, 1) << ran.log();
  EXPECT_CONTAINS(ran.result.reason, "ran out of metaspace");
  EXPECT_CONTAINS(ran.result.targets.at(0).dumps.at(0).file, "-oom.hprof");
  EXPECT_EQ(ran.result.leaks.at(0).pins.at(0).suspect, "fixture.Holders.listeners");
  EXPECT_EQ(box_.shell("leakloop analyze out/dumps/*.hprof").code, 1);
}

TEST_F(Gate, ACapTooSmallForAHealthyLoadGetsItsOwnWords) {
  const Ran ran =
      run_scenario(box_, launching({.env = "WEIGHT=40000"}), "--set target.max_metaspace=16m");
  EXPECT_EQ(ran.code, 3) << ran.log();
  EXPECT_TRUE(ran.has_note("cap-too-small")) << ran.out;
}

TEST_F(Gate, ClassGrowthIsALeakOnlyPastItsBudget) {
  const Ran ran = run_scenario(box_, launching({"class-growth"}));
  EXPECT_EQ(ran.code, 0) << ran.log();
  EXPECT_CONTAINS(ran.note("class-growth"), "fixture.PluginLoader gains 20.0 classes");
  EXPECT_CONTAINS(ran.note("class-growth"), "540 of Generated#");
  EXPECT_EQ(
      run_scenario(box_, launching({"class-growth"}), "--set assert.metaspace.per_iteration=4k")
          .code,
      1);
}

TEST_F(Gate, HeapGrowthIsALeakOnlyPastItsBudget) {
  const Ran ran = run_scenario(box_, launching({"heap-growth"}));
  EXPECT_EQ(ran.code, 0) << ran.log();
  EXPECT_TRUE(ran.has_note("heap-growth")) << ran.out;
  const std::string budget = "--set assert.heap.per_iteration=100k";
  const Ran over = run_scenario(box_, launching({"heap-growth"}), budget);
  EXPECT_EQ(over.code, 1);
  EXPECT_CONTAINS(over.result.reason, "fixture.Holders.buffers leaks ");
  EXPECT_CONTAINS(over.result.reason, "assert.heap allows 100.0 KiB");
  EXPECT_EQ(run_scenario(box_, launching({}), budget).code, 0);
}

TEST_F(Gate, ThreadsAndDescriptorsThatPileUpAreANoteAndALeakOnlyPastTheirBudget) {
  const std::string budgets =
      "--set assert.threads.per_iteration=0.5 --set assert.descriptors.per_iteration=0.5";
  for (const auto& [kind, rate] :
       {std::pair("thread-growth", 5), std::pair("descriptor-growth", 1)}) {
    const std::string yaml = launching({.name = kind, .env = "CLOSE=1"});
    const Ran ran = run_scenario(box_, yaml);
    EXPECT_EQ(ran.code, 0) << ran.log();
    const auto note = std::ranges::find(ran.result.notes, note_kind_named(kind), &Note::kind);
    ASSERT_NE(note, ran.result.notes.end()) << ran.out;
    const Cost<double> told = note->pins.at(0).pile.value_or(Pile()).cost_per_iteration;
    EXPECT_NEAR(told.threads + told.descriptors, rate, 0.2);
    EXPECT_EQ(run_scenario(box_, yaml, budgets).code, 1) << kind;
  }
  EXPECT_EQ(run_scenario(box_, launching({}), budgets).code, 0);
}

TEST_F(Gate, TheStrictModeNamesALoaderPinnedOnce) {
  const std::string strict = "--set assert.loaders.mode=strict --set loop.iterations=8";
  const Ran ran = run_scenario(box_, launching({"pinned-once"}), strict);
  ASSERT_EQ(ran.code, 1) << ran.log();
  ASSERT_EQ(ran.result.leaks.at(0).pins.size(), 1U) << ran.out;
  EXPECT_EQ(ran.result.leaks.at(0).pins[0].suspect, "fixture.Holders.first");
  EXPECT_EQ(run_scenario(box_, launching({.name = "pinned-once", .env = "FIXED=1"}), strict).code,
            0);
}

TEST_F(Gate, AnAcceptedLeakPassesANewPinFailsAndAFixIsReported) {
  const auto run_case = [&](const char* name) {
    return run_scenario(box_, launching({name}) + "assert: {known: known.yaml}");
  };
  ASSERT_EQ(run_case("static-field").code, 1);
  EXPECT_CONTAINS(box_.shell("leakloop report out --accept --reason 'ticket 7'").out,
                  "added 1 fingerprint");
  const Ran known = run_case("static-field");
  EXPECT_EQ(known.code, 0) << known.log();
  EXPECT_TRUE(known.has_note("known-leak"));
  const Ran more = run_case("three-pins");
  EXPECT_EQ(more.code, 1);
  EXPECT_EQ(more.result.leaks.at(0).pins.size(), 2U) << more.out;
  EXPECT_TRUE(more.has_note("known-leak"));
  EXPECT_CONTAINS(run_case("healthy").note("known-leak-gone"), "ticket 7");
}

TEST_F(Gate, ADurationEndsByTheClockOrWithTheProof) {
  const Ran healthy = run_scenario(box_, launching({}), "--set loop.duration=6s");
  EXPECT_EQ(healthy.code, 0) << healthy.out;
  EXPECT_GT(healthy.result.seconds, 5);
  const Ran leak = run_scenario(box_, launching({"static-field"}),
                                "--set loop.duration=8h --set loop.stop_on_leak=yes");
  EXPECT_EQ(leak.code, 1) << leak.log();
  EXPECT_EQ(leak.result.iterations, 16);
}

TEST_F(Gate, ASuiteHasOneExitCodeAndOneJunitFile) {
  box_.write("suite/control.yaml", launching({"static-field"}) + "expect: leak");
  box_.write("suite/healthy.yaml", launching({}));
  box_.write("suite/known.yaml", "[]");
  EXPECT_EQ(run(box_, "suite").code, 0);
  EXPECT_CONTAINS(box_.read("out/junit.xml"), R"(tests="2" failures="0")");
  const Ran blind = run(box_, "suite/control.yaml suite/healthy.yaml --set env.FIXED=1", "blind");
  EXPECT_EQ(blind.code, 1) << blind.log();
  EXPECT_CONTAINS(box_.read("blind/junit.xml"), "A leak was expected");
}

TEST_F(Gate, AMatrixCanBeSpreadMergedAndCompared) {
  box_.write("m.yaml", launching({"$WHAT"}) + "matrix: {WHAT: [static-field, healthy]}");
  const Ran whole = run(box_, "m.yaml");
  EXPECT_EQ(whole.code, 1) << whole.log();
  EXPECT_CONTAINS(whole.out, "m (WHAT=healthy)       pass");
  EXPECT_EQ(run(box_, "m.yaml --only WHAT=static-field", "a").code, 1);
  EXPECT_EQ(run(box_, "m.yaml --only 2", "b").code, 0);
  EXPECT_EQ(run(box_, "m.yaml --only WHAT=other", "c").code, 2);
  EXPECT_EQ(box_.shell("leakloop report a b --out merged").code, 1);
  for (const char* key :
       {"/verdict", "/cells/0/folder", "/cells/1/verdict", "/leaks/0/pins/0/fingerprint"}) {
    const nlohmann::json::json_pointer pointer(key);
    EXPECT_EQ(json_in("merged/result.json").at(pointer), json_in("out/result.json").at(pointer));
  }
  EXPECT_EQ(box_.shell("leakloop compare merged/static-field b --json --html c.html >c.json").code,
            0);
  EXPECT_EQ(json_in("c.json").at("outcome"), "fixed");
  EXPECT_EQ(json_in("c.json").at("before").at("loaders_per_iteration"), 1.0);
  EXPECT_EQ(box_.shell("leakloop compare b a").code, 1);

  const std::string report = box_.read("a/report.html");
  EXPECT_EQ(box_.shell("rm a/report.html; leakloop report a").code, 0);
  EXPECT_EQ(box_.read("a/report.html"), report);
}

TEST_F(Gate, GitBisectFindsTheLeakAndSkipsWhatDoesNotBuild) {
  REQUIRE_TOOL(box_.shell("command -v git").code == 0, "git");
  box_.write("s.yaml", launching({"$(cat case)"}));
  const Finished ran = box_.shell(
      R"(git init -q . && for case in healthy finalizable broken soft-cache thread-local static-field; do
      echo $case >case; git add case; git -c user.name=t -c user.email=t@example.org commit -qm $case
    done; git bisect start HEAD HEAD~5 && git bisect run leakloop run s.yaml --bisect --out out)");
  EXPECT_CONTAINS(ran.out, "is the first bad commit");
  EXPECT_EQ(box_.shell("git log -1 --format=%s refs/bisect/bad").out, "thread-local\n");
  EXPECT_EQ(box_.shell("echo broken >case; leakloop run s.yaml --bisect").code, 125);
  EXPECT_EQ(box_.shell("leakloop run missing.yaml --bisect").code, 128);
}

}  // namespace
}  // namespace leakloop::test
