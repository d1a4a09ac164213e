#pragma once

// A run's evidence, in files of one JSON object a line that are only ever appended to.

#include <functional>

#include "analyzers/model/lives.h"
#include "analyzers/model/result.h"
#include "support/file.h"

namespace leakloop {

constexpr const char* kSamplesFile = "samples.jsonl";
constexpr const char* kLivesFile = "lives.jsonl";
constexpr const char* kFindingsFile = "findings.jsonl";

class Journal {
 public:
  // Drops the end of a line that a crash has cut.
  explicit Journal(fs::path file);

  // The line is on disk when this returns.
  void append(std::string_view line);

 private:
  fs::path file_;
  Descriptor descriptor_;
};

// Each hands over the entries of the series that is judged, for any of these targets. They read a
// block at a time, so memory does not grow with the run. A folder of format 1 has only samples.
void read_samples(const fs::path& folder, std::span<const TargetResult> targets,
                  const std::function<void(Sample)>& take);
void read_lives(const fs::path& folder, std::span<const TargetResult> targets,
                const std::function<void(Turnover)>& take);
void read_findings(const fs::path& folder, std::span<const TargetResult> targets,
                   const std::function<void(DumpFindings)>& take);

}  // namespace leakloop
