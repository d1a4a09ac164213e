#include "harness/loop/batch.h"

#include <algorithm>

#include "harness/store/run_folder.h"
#include "support/error.h"

namespace leakloop {

std::string new_cell_folder(const Batch& batch, const RunResult& run) {
  std::string stem = run.matrix.empty() || run.name != batch.name ? run.name : "";
  for (const auto& [key, value] : run.matrix) stem += "-" + value;
  stem = file_name_for(stem);
  std::string name = stem;
  for (int number = 2; std::ranges::count(batch.cells, name, &Cell::folder) > 0; ++number) {
    name = fmt::format("{}-{}", stem, number);
  }
  return name;
}

Batch run_batch(const std::string& name, std::vector<RunRequest> runs, const fs::path& folder) {
  const FolderLock lock(folder, runs.front().resumes);
  Batch batch{name};
  for (const RunRequest& request : runs) {
    const RunResult waiting{.name = request.scenario.name,
                            .matrix = request.cell,
                            .expect = request.scenario.expect,
                            .reason = "Not started.",
                            .command = request.command};
    batch.cells.push_back({new_cell_folder(batch, waiting), waiting});
  }
  if (runs.front().resumes) {
    const std::variant<RunResult, Batch> stored = read_folder(folder);
    const auto* earlier = std::get_if<Batch>(&stored);
    if (earlier == nullptr ||
        !std::ranges::equal(earlier->cells, batch.cells, {}, &Cell::folder, &Cell::folder)) {
      throw InputError("{}: holds a run of other scenarios or cells", folder.string());
    }
  }

  bool is_interrupted = false;
  for (size_t index = 0; index < runs.size(); ++index) {
    RunResult& run = batch.cells[index].run;
    run.verdict = Verdict::kInterrupted;
    if (is_interrupted) continue;
    run.verdict = Verdict::kRunning;
    run.started_at = current_time();
    run.reason =
        fmt::format("It started at {}. Its own page shows how far it has come.", run.started_at);
    write_reports(folder, batch);
    runs[index].is_in_batch = true;
    runs[index].folder = folder / batch.cells[index].folder;
    try {
      run = run_scenario(std::move(runs[index]));
    } catch (const InputError& error) {
      // One cell's unfit target must not cost the night's other cells.
      run.verdict = Verdict::kFailed;
      run.reason = error.what();
      run.started_at.clear();
    }
    is_interrupted = run.verdict == Verdict::kInterrupted;
  }
  write_reports(folder, batch);
  return batch;
}

}  // namespace leakloop
