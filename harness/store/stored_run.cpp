#include "harness/store/stored_run.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>

#include "reports/reports.h"
#include "support/error.h"
#include "support/text.h"

namespace leakloop {
namespace {

constexpr size_t kMostResultBytes = size_t{64} << 20;

void read_samples(const fs::path& folder, RunResult& run) {
  const fs::path file = folder / "samples.jsonl";
  const Mapping journal = map_for_reading(open_input(file));
  int line_number = 0;
  for (std::string_view rest = whole_lines(journal); !rest.empty();) {
    Sample sample =
        reports::parse_sample(take_line(rest), fmt::format("{}:{}", file.string(), ++line_number));
    run.iterations = std::max(run.iterations, sample.iteration);
    run.seconds = std::max(run.seconds, sample.seconds);
    const auto target = std::ranges::find(run.targets, sample.target, &TargetResult::name);
    if (target != run.targets.end() && sample.pid == target->process.pid &&
        sample.iteration >= target->first_iteration) {
      target->samples.push_back(std::move(sample));
    }
  }
}

std::variant<RunResult, Batch> read_result(const fs::path& folder) {
  const fs::path file = folder / "result.json";
  if (!fs::exists(file)) {
    throw InputError("{}: is no run folder, as it has no result.json", folder.string());
  }
  return reports::parse_result(read_input(file, kMostResultBytes), file);
}

void complete(const fs::path& folder, RunResult& run) {
  read_samples(folder, run);
  if (run.verdict != Verdict::kRunning || is_in_use(folder)) return;
  run.verdict = Verdict::kInterrupted;
  run.reason = fmt::format("The run was killed after {}. `leakloop run --resume` goes on.",
                           count_of(run.iterations, "iteration"));
}

}  // namespace

std::string_view whole_lines(const Mapping& journal) {
  return journal.bytes().substr(0, journal.bytes().rfind('\n') + 1);
}

bool is_in_use(const fs::path& folder) {
  return flock(try_open(folder, O_RDONLY | O_DIRECTORY).get(), LOCK_SH | LOCK_NB) != 0;
}

void write_reports(const fs::path& folder, const RunResult& run) {
  replace_file(folder / "result.json", reports::json(run));
  replace_file(folder / "junit.xml", reports::junit({run.name, {{"", run}}}));
  replace_file(folder / "summary.md", reports::markdown(run));
  replace_file(folder / "report.html", reports::html(run));
  replace_file(folder / "samples.csv", reports::csv(run));
}

void write_reports(const fs::path& folder, const Batch& batch) {
  replace_file(folder / "result.json", reports::json(batch));
  replace_file(folder / "junit.xml", reports::junit(batch));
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
      continue;
    }
    std::variant<RunResult, Batch> inner = read_result(folder / cell.folder);
    if (auto* run = std::get_if<RunResult>(&inner)) cell.run = std::move(*run);
    complete(folder / cell.folder, cell.run);
  }
  return stored;
}

}  // namespace leakloop
