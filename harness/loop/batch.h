#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "harness/loop/run.h"

namespace leakloop {

// Runs the cells of a matrix or a suite in turn, each into a folder of its own below `folder`.
Batch run_batch(const std::string& name, std::vector<RunRequest> runs, const fs::path& folder);

// A name for the run's folder that no cell of the batch has yet.
std::string new_cell_folder(const Batch& batch, const RunResult& run);

// The name of a batch: that of its runs if they have the same, as those of a matrix do.
template <class Run, class NameOf>
std::string common_name(const std::vector<Run>& runs, NameOf name_of) {
  const bool differ = std::ranges::adjacent_find(runs, std::not_equal_to(), name_of) != runs.end();
  return runs.empty() || differ ? "suite" : name_of(runs.front());
}

}  // namespace leakloop
