#include "reports/next_steps.h"

#include <algorithm>

#include <fmt/format.h>

#include "support/text.h"

namespace leakloop::reports {
namespace {

constexpr const char* kTrendOfDumps = "leakloop trend 1.hprof 2.hprof 3.hprof";

bool is_watch(const RunResult& run) { return run.command.starts_with("leakloop watch "); }

NextStep after_watch_without_finding(const RunResult& run) {
  const TargetResult target = run.targets.empty() ? TargetResult() : run.targets.front();
  if (!target.dumps.empty()) return {"Watch for longer, under an even load:", run.command};
  return {
      "Only heap dumps can name a holder and its line. This takes them, and pauses the JVM for "
      "each:",
      fmt::format("leakloop watch {} --gc --dump-at 1m", target.process.pid)};
}

NextStep after_failure(const RunResult& run) {
  if (run.test_classes && !run.leaks.empty())
    return {"If the tests ran out of memory, make the first fix below. Then repeat the run:",
            run.command};
  if (!run.failed_command.empty())
    return {"Run this command by hand, in the scenario's folder, and repeat the run once it works:",
            run.failed_command};
  if (is_watch(run)) return {"The JVM's own log says why it ended. Watch it again once it runs."};
  return {"Find the cause in the target's log, and repeat the run:", run.command};
}

NextStep after_death(const Analysis& analysis, const OutOfMemory& error) {
  if (error.is_too_small_for_caches) return {"Raise -Xmx, or lower the limits of the caches."};
  if (!analysis.leaks.empty())
    return {
        "Make the first fix below. To prove it, loop the same load with `leakloop run`; `leakloop "
        "init` writes its scenario."};
  switch (error.kind) {
    case OutOfMemory::Kind::kMetaspace:
      return {
          "Raise -XX:MaxMetaspaceSize, unless one loader has far more classes than it should. This "
          "counts them:",
          fmt::format("leakloop inspect {} loaders", shell_quoted(analysis.file))};
    case OutOfMemory::Kind::kLargeArray:
      return {"Find out where the code on the stack gets that length from, and check it there."};
    case OutOfMemory::Kind::kHeap:
      break;
  }
  return {
      "Raise -Xmx. If the JVM dies again, only later, take three dumps on its way there to see "
      "what grows:",
      kTrendOfDumps};
}

}  // namespace

NextStep next_step_for(const RunResult& run) {
  if (run.verdict == Verdict::kRunning) return {"Reload this page to see how far it has come."};
  if (run.verdict == Verdict::kInterrupted && run.test_classes)
    return {"A suite cannot go on where it stopped, so run it again:", run.command};
  if (run.verdict == Verdict::kInterrupted)
    return {"To go on, add `--resume --out THIS_FOLDER` to its options:", run.command};
  if (run.verdict == Verdict::kFailed) return after_failure(run);
  if (outcome_of(run) == Verdict::kPass)
    return {run.notes.empty() || run.expect == Verdict::kLeak
                ? "There is nothing to do."
                : "There is nothing to fix, but read the notes below."};
  if (run.verdict == Verdict::kPass)
    return {"This scenario must leak, so check that its loop still reaches the leaking code."};
  if (is_watch(run) && run.leaks.empty()) return after_watch_without_finding(run);
  if (run.verdict == Verdict::kInconclusive)
    return {
        "This is neither a pass nor a leak. Remove the cause that is named above, and repeat it:",
        run.command};
  if (run.leaks.empty())
    return {
        "No holder could be named. The notes and the charts show what grows. Stop that, or widen "
        "the budget."};
  if (is_watch(run))
    return {"Make the first fix below, and watch the fixed JVM under the same load."};
  return {
      "Make the first fix below, run again, and prove it with `leakloop compare THIS_FOLDER "
      "NEW_FOLDER`."};
}

NextStep next_step_for(const Batch& batch) {
  if (std::ranges::any_of(batch.cells,
                          [](const Cell& cell) { return cell.run.verdict == Verdict::kRunning; }))
    return {"Reload this page to see how far it has come."};
  const auto worst = std::ranges::find(batch.cells, outcome_of(batch),
                                       [](const Cell& cell) { return outcome_of(cell.run); });
  if (outcome_of(batch) == Verdict::kPass || worst == batch.cells.end())
    return {"There is nothing to fix."};
  return {fmt::format("Open the page of {}, which says what to do.", title_of(*worst, batch))};
}

NextStep next_step_for(const Analysis& analysis) {
  if (analysis.out_of_memory) return after_death(analysis, *analysis.out_of_memory);
  if (!analysis.leaks.empty())
    return {
        "Make the first fix below. To prove it, loop the redeploy with `leakloop run`; `leakloop "
        "init` writes its scenario."};
  if (analysis.partial) return {"Take the dump again, with room on the disk for all of it."};
  return {
      "To see what grows, loop the load with `leakloop run`, use `leakloop watch PID --gc "
      "--dump-at 1m`, or take three dumps some time apart:",
      kTrendOfDumps};
}

NextStep next_step_for(const TrendResult& trend) {
  if (trend.outcome == TrendResult::Outcome::kTooFewSamples)
    return {"Take more of them under the same load, and give them all to `leakloop trend`."};
  if (trend.outcome == TrendResult::Outcome::kNoGrowth)
    return {"If you still suspect a leak, take samples that lie further apart."};
  if (!trend.leaks.empty())
    return {"Make the first fix below, and take a new series under the same load."};
  return {
      "Counts say what grows, but not who holds it. Three heap dumps or more, some time apart, can "
      "name the holder and the fix:",
      kTrendOfDumps};
}

NextStep next_step_for(const Comparison& comparison) {
  if (verdict_of(comparison) == Verdict::kPass) return {"There is nothing left to fix."};
  if (!comparison.came.empty() || !comparison.stayed.empty())
    return {"Make the first fix below, run AFTER again, and compare once more."};
  return {"Remove the cause that is named above, run AFTER again, and compare once more:",
          comparison.after.command};
}

}  // namespace leakloop::reports
