#pragma once

// What a command concludes. Every report renders these values, and decides nothing.

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analyzers/model/caps.h"
#include "analyzers/model/dump_findings.h"
#include "analyzers/model/leak.h"
#include "analyzers/model/life_spans.h"
#include "analyzers/model/note.h"
#include "analyzers/model/out_of_memory.h"
#include "analyzers/model/process_identity.h"
#include "analyzers/model/sample.h"

namespace leakloop {

constexpr int kResultFormat = 1;

// The first four go from best to worst: of several verdicts, the greatest counts.
enum class Verdict : uint8_t { kPass, kInconclusive, kFailed, kLeak, kRunning, kInterrupted };

std::string_view name_of(Verdict verdict);
std::optional<Verdict> verdict_named(std::string_view name);

std::vector<Pin> pins_of(std::span<const Holding> holdings);
Leak leak_of(const Family& family);
Leak leak_of_objects(const Pin& pin);
Note soft_only_note(const Family& family, remark::SoftlyHeld outlook);

// Whether any glob fits the type, its simple name or the family.
bool matches_any(std::span<const std::string> globs, const std::string& type,
                 const std::string& family);

// The result of `analyze`.
struct Analysis {
  std::string file;
  RecordCounts counts;
  bool partial = false;
  std::vector<Leak> leaks;
  std::vector<Note> notes;
  std::optional<OutOfMemory> out_of_memory;
  std::vector<Pin> holders;  // Of plain objects, the largest first, without those among the leaks.
  bool is_of_assertion = false;  // A test took the dump, to learn what holds one object.
  std::vector<int> old_loaders;  // Their indexes in the dump that is open.
};

// A dump of an OutOfMemoryError is always `leak`. A partial dump that shows no leak proves nothing.
Verdict outcome_of(const Analysis& analysis);

struct DumpRecord {
  int iteration = 0;
  std::string file;  // Relative to the run folder; empty once it is deleted.
};

// The figures from which a forecast follows, so that a reader can check it.
struct ForecastBasis {
  bool is_of_committed = false;  // Otherwise it is of the metaspace in use.
  int64_t bytes = 0;             // At the latest sample.
  double per_iteration = 0;      // Of late.
  int64_t limit = 0;             // The cap, or the size at which a daemon quits.
  bool is_of_container = false;  // It is of the process's own memory, and not of its metaspace.
};

// What is kept of the Failure that ended a run early.
struct FailureRecord {
  std::string text;
  bool out_of_metaspace = false;
};

struct TargetResult {
  std::string name;
  ProcessIdentity process;
  std::string main_class;  // Empty if it is not known, as for a JVM started with -jar.
  std::string java_version;
  std::string collector;
  std::string unload_source;  // "log" or "counters".
  Caps caps;
  int first_iteration = 0;  // Of the series that is judged.
  bool cut_short = false;   // The run ended because its time or a JVM's memory was used up.
  std::optional<Shortage>
      shortage;  // Which of them. Earlier releases did not store it, nor the next two.
  std::optional<FailureRecord> failure;
  std::string obstacle;
  Verdict verdict = Verdict::kRunning;
  // The slopes after the warm-up. Each is missing unless two samples measured it.
  std::optional<double> loaders_per_iteration;
  std::optional<double> metaspace_per_iteration;
  std::optional<double> heap_per_iteration;
  std::optional<int> forecast;                  // The iteration at which memory will run out.
  std::optional<ForecastBasis> forecast_basis;  // Release 0.1.0 did not store it.
  // For each type of loader, the iterations that made one. Release 0.1.0 did not store it.
  std::optional<std::map<std::string, int>> generations;
  std::vector<DumpRecord> dumps;
  std::vector<TestSample> test_samples;  // Only for a test JVM.
  std::vector<Sample> samples;  // Stored apart from the rest. Of a long run, an even selection.
  LifeSpans lives;              // Read from the journals, for the report alone.
};

// Takes away the slopes that the target's samples cannot have shown.
void drop_unmeasured_slopes(TargetResult& target, int warmup_end);

// The result of `run`, for one scenario or one cell of a matrix.
struct RunResult {
  std::string name;
  std::string id;  // Marks the processes that the run starts.
  std::map<std::string, std::string> matrix;
  Verdict verdict = Verdict::kRunning;
  Verdict expect = Verdict::kPass;
  std::string reason;
  std::string log_tail;        // Of the command or target that failed.
  std::string failed_command;  // Empty unless a command of the scenario ended the run.
  std::string command;         // Repeats the run.
  std::string started_at;      // Empty for a run of a batch that has not had its turn.
  bool is_in_batch = false;    // Its folder lies in that of a batch.
  std::string copied_from;     // For a merged run, the folder that has its logs and dumps.
  double seconds = 0;
  int iterations = 0;
  int warmup = 0;
  std::optional<int> test_classes;  // That a test suite has run; missing for any other run.
  std::vector<Note> notes;
  std::vector<TargetResult> targets;
  std::vector<Leak> leaks;
};

// The verdict as a gate sees it: for a positive control, a leak is the good outcome.
Verdict outcome_of(const RunResult& run);

struct Cell {
  std::string folder;  // Relative to the batch's.
  RunResult run;
};

// A matrix or a suite.
struct Batch {
  std::string name;
  std::vector<Cell> cells;
};

Verdict outcome_of(const Batch& batch);

// "ksp (KSP_VERSION=1.0.25)"
std::string title_of(const RunResult& run);

// The same, with the name of its folder if another run of the batch has that title too.
std::string title_of(const Cell& cell, const Batch& batch);

// The pin of a run that has this fingerprint, among its leaks or its notes; or null.
const Pin* find_pin(const RunResult& run, const std::string& fingerprint);

}  // namespace leakloop
