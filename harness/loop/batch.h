#pragma once

#include <string>
#include <vector>

#include "harness/loop/run.h"

namespace leakloop {

// Runs the cells of a matrix or a suite in turn, each into a folder of its own below `folder`.
Batch run_batch(const std::string& name, std::vector<RunRequest> runs, const fs::path& folder);

// A name for the run's folder that no cell of the batch has yet.
std::string new_cell_folder(const Batch& batch, const RunResult& run);

}  // namespace leakloop
