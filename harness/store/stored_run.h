#pragma once

// The results in a run folder, whether or not its run has ended.

#include <string_view>
#include <variant>

#include "analyzers/model/result.h"
#include "support/file.h"

namespace leakloop {

bool is_in_use(const fs::path& folder);

// result.json and every report beside it.
void write_reports(const fs::path& folder, const RunResult& run);
void write_reports(const fs::path& folder, const Batch& batch);

// With its samples. A run that says it is running but has been killed reads as interrupted.
std::variant<RunResult, Batch> read_folder(const fs::path& folder);

// Up to the end of its last whole line: a crash may have cut the one after.
std::string_view whole_lines(const Mapping& journal);

}  // namespace leakloop
