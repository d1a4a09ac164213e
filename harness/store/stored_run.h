#pragma once

// The results in a run folder, whether or not its run has ended.

#include <variant>

#include "analyzers/model/result.h"
#include "analyzers/verdict/evidence.h"
#include "support/file.h"

namespace leakloop {

bool is_in_use(const fs::path& folder);

// result.json and every report beside it.
void write_reports(const fs::path& folder, const RunResult& run);
void write_reports(const fs::path& folder, const Batch& batch);

// With its samples. A run that says it is running but has been killed reads as interrupted.
std::variant<RunResult, Batch> read_folder(const fs::path& folder);

// The same for a command that cannot take a batch.
RunResult read_one_run(const fs::path& folder);

// What the journals say of one target, as the run knew it.
verdict::Evidence read_evidence(const fs::path& folder, const TargetResult& target, int warmup);

// The same for a run that is over, with its caps and with what ended it.
verdict::Evidence read_final_evidence(const fs::path& folder, const TargetResult& target,
                                      int warmup);

struct KeptDump {
  fs::path file;
  std::optional<DumpFindings> findings;  // If the run examined it.
};

// Of the named target; without a name, of one with a finding if there is any.
KeptDump newest_kept_dump(const fs::path& folder, const RunResult& run,
                          const std::string& target_name);

}  // namespace leakloop
