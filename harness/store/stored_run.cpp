#include "harness/store/stored_run.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "harness/store/journal.h"
#include "reports/reports.h"
#include "support/error.h"
#include "support/text.h"

namespace leakloop {
namespace {

constexpr size_t kMostResultBytes = size_t{64} << 20;

void add_samples(const fs::path& folder, RunResult& run) {
  std::map<std::string, SampleSeries> by_target;
  read_samples(folder, run.targets, [&](Sample sample) {
    run.iterations = std::max(run.iterations, sample.iteration);
    run.seconds = std::max(run.seconds, sample.seconds);
    SampleSeries& series = by_target[sample.target];
    series.add(std::move(sample));
  });
  for (TargetResult& target : run.targets) {
    target.samples = by_target[target.name].kept();
    drop_unmeasured_slopes(target, target.first_iteration + run.warmup);
  }
}

RunResult with_lives(const fs::path& folder, RunResult run) {
  for (TargetResult& target : run.targets) {
    LifeSpanPicker picker;
    read_findings(folder, {&target, 1}, [&](const DumpFindings& dump) { picker.add(dump); });
    read_lives(folder, {&target, 1}, [&](const Turnover& turnover) { picker.add(turnover); });
    target.lives = picker.finish();
  }
  return run;
}

// From the journal, since a long run keeps only some of its samples in memory.
void write_csv(const fs::path& folder, const RunResult& run) {
  constexpr size_t kPartBytes = size_t{64} << 10;
  std::set<std::string> types;
  read_samples(folder, run.targets, [&](const Sample& sample) {
    for (const auto& [type, count] : sample.families) types.insert(type);
  });
  replace_file_in_parts(folder / "samples.csv", [&](const PartWriter& write) {
    std::string part = reports::csv_header(types);
    for (const TargetResult& target : run.targets) {
      read_samples(folder, {&target, 1}, [&](const Sample& sample) {
        part += reports::csv_row(sample, types);
        if (part.size() < kPartBytes) return;
        write(part);
        part.clear();
      });
    }
    write(part);
  });
}

std::variant<RunResult, Batch> read_result(const fs::path& folder) {
  const fs::path file = folder / "result.json";
  if (!fs::exists(file)) {
    throw InputError("{}: is no run folder, as it has no result.json", folder.string());
  }
  return reports::parse_result(read_input(file, kMostResultBytes), file);
}

void complete(const fs::path& folder, RunResult& run) {
  add_samples(folder, run);
  if (run.verdict != Verdict::kRunning || is_in_use(folder)) return;
  run.verdict = Verdict::kInterrupted;
  run.reason = fmt::format("The run was killed after {}. `leakloop run --resume` goes on.{}",
                           count_of(run.iterations, "iteration"),
                           run.leaks.empty() ? "" : " Its findings so far may not be confirmed.");
}

void write_for_ci(const fs::path& folder, const Batch& batch) {
  replace_file(folder / "junit.xml", reports::junit(batch));
  const reports::Annotated annotated = reports::annotated(batch);
  replace_file(folder / "findings.sarif", reports::sarif(annotated));
  replace_file(folder / "code-quality.json", reports::code_quality(annotated));
}

}  // namespace

verdict::Evidence read_evidence(const fs::path& folder, const TargetResult& target, int warmup) {
  verdict::Evidence evidence(target.name, target.first_iteration, warmup);
  read_lives(folder, {&target, 1},
             [&](const Turnover& turnover) { evidence.lives.replay(turnover); });
  read_samples(folder, {&target, 1}, [&](Sample sample) { evidence.add(std::move(sample)); });
  read_findings(folder, {&target, 1}, [&](DumpFindings dump) { evidence.add(std::move(dump)); });
  return evidence;
}

verdict::Evidence read_final_evidence(const fs::path& folder, const TargetResult& target,
                                      int warmup) {
  verdict::Evidence evidence = read_evidence(folder, target, warmup);
  evidence.caps = target.caps;
  if (target.cut_short) evidence.shortage = target.shortage.value_or(Shortage::kTime);
  evidence.failure = target.failure;
  evidence.obstacle = target.obstacle;
  return evidence;
}

bool is_in_use(const fs::path& folder) {
  return flock(try_open(folder, O_RDONLY | O_DIRECTORY).get(), LOCK_SH | LOCK_NB) != 0;
}

void write_reports(const fs::path& folder, const RunResult& run) {
  replace_file(folder / "result.json", reports::json(run));
  write_for_ci(folder, {run.name, {{"", run}}});
  replace_file(folder / "summary.md", reports::markdown(run));
  replace_file(folder / "report.html", reports::html(with_lives(folder, run)));
  write_csv(folder, run);
}

void write_reports(const fs::path& folder, const Batch& batch) {
  replace_file(folder / "result.json", reports::json(batch));
  write_for_ci(folder, batch);
  replace_file(folder / "summary.md", reports::markdown(batch));
  replace_file(folder / "report.html", reports::html(batch));
}

std::variant<RunResult, Batch> read_folder(const fs::path& folder) {
  std::variant<RunResult, Batch> stored = read_result(folder);
  if (auto* run = std::get_if<RunResult>(&stored)) {
    complete(folder, *run);
    return stored;
  }
  for (Cell& cell : std::get<Batch>(stored).cells) {
    if (!fs::exists(folder / cell.folder / "result.json")) {
      if (cell.run.verdict != Verdict::kRunning || is_in_use(folder)) continue;
      cell.run.verdict = Verdict::kInterrupted;
      cell.run.reason = "Not started.";
      cell.run.started_at.clear();
      continue;
    }
    std::variant<RunResult, Batch> inner = read_result(folder / cell.folder);
    if (auto* run = std::get_if<RunResult>(&inner)) cell.run = std::move(*run);
    complete(folder / cell.folder, cell.run);
  }
  return stored;
}

RunResult read_one_run(const fs::path& folder) {
  std::variant<RunResult, Batch> stored = read_folder(folder);
  if (auto* run = std::get_if<RunResult>(&stored)) return std::move(*run);
  const std::vector<Cell>& cells = std::get<Batch>(stored).cells;
  throw InputError("{}: holds several runs; give the folder of one, such as {}", folder.string(),
                   (folder / (cells.empty() ? "" : cells.front().folder)).string());
}

KeptDump newest_kept_dump(const fs::path& folder, const RunResult& run,
                          const std::string& target_name) {
  std::vector<TargetResult> targets = run.targets;
  if (!target_name.empty()) {
    std::erase_if(targets, [&](const TargetResult& target) { return target.name != target_name; });
    if (targets.empty()) throw InputError("{}: has no target \"{}\"", folder.string(), target_name);
  }
  std::ranges::stable_partition(targets, [&](const TargetResult& target) {
    return std::ranges::count(run.leaks, target.name, &Leak::target) > 0;
  });
  for (const TargetResult& target : targets) {
    for (const DumpRecord& dump : std::views::reverse(target.dumps)) {
      KeptDump kept{folder / "dumps" / fs::path(dump.file).filename()};
      if (!fs::is_regular_file(kept.file)) continue;
      read_findings(folder, {&target, 1}, [&](DumpFindings findings) {
        // A dump after a failure is named for the iteration that failed, which has no sample.
        if (findings.iteration + (findings.post_mortem ? 1 : 0) == dump.iteration)
          kept.findings = std::move(findings);
      });
      return kept;
    }
  }
  throw InputError("{}: holds no heap dump. A run keeps one at its end with --set dump.when=always",
                   folder.string());
}

}  // namespace leakloop
