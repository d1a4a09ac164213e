// `report` and `restore`: the commands that work on stored runs.

#include <algorithm>
#include <map>

#include "harness/cli/commands.h"
#include "harness/cli/output.h"
#include "harness/loop/batch.h"
#include "harness/scenario/known_leaks.h"
#include "harness/store/run_folder.h"
#include "harness/workload/edits.h"
#include "support/error.h"
#include "support/regex.h"
#include "support/text.h"

namespace leakloop::cli {
namespace {

// Each with the path of its folder.
std::vector<Cell> read_runs(const std::vector<std::string>& folders) {
  std::vector<Cell> runs;
  for (const fs::path folder : folders) {
    std::variant<RunResult, Batch> stored = read_folder(folder);
    if (auto* run = std::get_if<RunResult>(&stored)) {
      runs.push_back({folder, std::move(*run)});
      continue;
    }
    for (Cell& cell : std::get<Batch>(stored).cells) {
      runs.push_back({folder / cell.folder, std::move(cell.run)});
    }
  }
  return runs;
}

int accept(const ReportOptions& options) {
  const std::vector<Cell> cells = read_runs(options.folders);
  std::map<fs::path, std::vector<const RunResult*>> runs_by_file;
  bool is_named = true;
  for (const auto& [folder, run] : cells) {
    const bool has_accepted = std::ranges::count(run.notes, NoteKind::kKnownLeak, &Note::kind) > 0;
    // A control must go on leaking.
    if ((run.leaks.empty() && !has_accepted) || run.expect == Verdict::kLeak) continue;
    fs::path file = options.known;
    if (file.empty()) {
      const Scenario scenario = load_scenario(fs::path(folder) / "scenario.yaml", {});
      is_named = is_named && !scenario.known_file.empty();
      file = scenario.known_file.empty() ? scenario.dir / "known-leaks.yaml" : scenario.known_file;
    }
    runs_by_file[file].push_back(&run);
  }
  int changes = 0;
  for (const auto& [file, runs] : runs_by_file) {
    check_writable(file);
    const auto [added, replaced] = accept_leaks(file, runs, options.reason);
    changes += added + replaced;
    print(printable(fmt::format(
              "{}: added {}{}.", file.string(), count_of(added, "fingerprint"),
              replaced > 0 ? fmt::format(", and took out {} that accepted more", replaced) : "")) +
          "\n");
  }
  if (!is_named) print("Add `assert: {known: known-leaks.yaml}` to the scenario to use it.\n");
  if (changes == 0) print("There is no new pin to accept.\n");
  return 0;
}

// The run as it is to read in a folder that has neither its logs nor its dumps.
RunResult copy_of(RunResult run, const std::string& folder) {
  const auto drop_log_names = [](std::string& text) {
    RE2::GlobalReplace(&text, R"( \(logs/[^ )]+\))", "");
  };
  drop_log_names(run.reason);
  for (Note& note : run.notes) drop_log_names(note.text);
  for (TargetResult& target : run.targets) {
    if (target.failure) drop_log_names(target.failure->text);
    for (DumpRecord& dump : target.dumps) dump.file.clear();
  }
  run.is_in_batch = true;
  if (run.copied_from.empty()) run.copied_from = folder;
  return run;
}

// The runs are copied without logs and dumps, so that the merged folder stands alone.
Batch merge(const ReportOptions& options) {
  const std::vector<Cell> runs = read_runs(options.folders);
  const fs::path out = options.out.empty() ? "leakloop-merged" : options.out;
  const FolderLock lock(out, /*resumes=*/false);
  Batch batch{common_name(runs, [](const Cell& cell) { return cell.run.name; })};
  for (const auto& [folder, run] : runs) {
    batch.cells.push_back({new_cell_folder(batch, run), copy_of(run, folder)});
    const fs::path copy = out / batch.cells.back().folder;
    fs::create_directories(copy);
    for (const char* name : {kSamplesFile, kLivesFile, kFindingsFile, "scenario.yaml"}) {
      if (fs::exists(fs::path(folder) / name)) fs::copy_file(fs::path(folder) / name, copy / name);
    }
    write_reports(copy, batch.cells.back().run);
  }
  write_reports(out, batch);
  tell("Report: " + (out / "report.html").string());
  return batch;
}

template <class Result>
int show(const Result& result, bool as_json) {
  print_result(result, as_json);
  return exit_code(outcome_of(result));
}

}  // namespace

int report(const ReportOptions& options) {
  if (options.accept) return accept(options);
  if (options.annotations) {
    print(reports::workflow_commands(reports::annotated({"", read_runs(options.folders)})));
    return 0;
  }
  if (options.folders.size() > 1 || !options.out.empty()) return show(merge(options), options.json);
  const fs::path folder = options.folders.front();
  const std::variant<RunResult, Batch> stored = read_folder(folder);
  if (!is_in_use(folder)) {  // Or its run keeps the reports fresh itself.
    std::visit([&](const auto& result) { write_reports(folder, result); }, stored);
  }
  if (Edits(folder).has_originals() && !is_in_use(folder)) {
    tell(fmt::format("Files are still edited: `leakloop restore {}` puts them back.",
                     shell_quoted(folder.string())));
  }
  std::visit([&](const auto& result) { print_result(result, options.json); }, stored);
  return 0;
}

int restore(const std::string& folder) {
  const std::vector<Cell> runs = read_runs({folder});
  const FolderLock lock(folder, /*resumes=*/true);
  int count = 0;
  for (const Cell& cell : runs) {
    for (const Edits::Restored& file : Edits(cell.folder).restore()) {
      print(printable(file.describe()) + "\n");
      ++count;
    }
  }
  if (count == 0) print("No file is left edited.\n");
  return 0;
}

}  // namespace leakloop::cli
