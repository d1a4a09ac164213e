#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "analyzers/model/result.h"
#include "analyzers/verdict/evidence.h"
#include "support/file.h"

namespace leakloop {

// The loaders and the objects of a dump that continues this evidence. Throws InputError if it
// cannot be read.
DumpFindings examine_dump(const fs::path& file, const verdict::Evidence& evidence,
                          std::span<const std::string> ignored, std::span<const fs::path> sources);

// One target's dumps in the run folder, and their records.
class DumpStore {
 public:
  struct Limits {
    size_t count = SIZE_MAX;
    uintmax_t bytes = UINTMAX_MAX;
  };

  // The names of the files start with `stem`. `records` must outlive the store.
  DumpStore(fs::path folder, std::string stem, Limits limits, std::vector<DumpRecord>& records)
      : folder_(std::move(folder)), stem_(std::move(stem)), limits_(limits), records_(records) {}
  DumpStore(const DumpStore&) = delete;
  DumpStore& operator=(const DumpStore&) = delete;

  // Has `write` make the file, and records it unless that throws.
  fs::path add(int iteration, std::string_view suffix,
               const std::function<void(const fs::path&)>& write);

  // Whether the newest dump is of this iteration.
  bool has_taken(int iteration) const;

  // Examines the newest dump, and then prunes. Throws InputError if it cannot be read.
  DumpFindings examine_newest(const verdict::Evidence& evidence,
                              std::span<const std::string> ignored,
                              std::span<const fs::path> sources);

  fs::path newest() const { return path_of(records_.back()); }

  // Keeps the newest, as far as their number and size allow.
  void prune();

 private:
  void remove_unrecorded() const;
  fs::path path_of(const DumpRecord& dump) const;

  fs::path folder_;
  std::string stem_;
  Limits limits_;
  std::vector<DumpRecord>& records_;
};

}  // namespace leakloop
