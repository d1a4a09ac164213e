#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "analyzers/model/result.h"
#include "harness/target/locator.h"

namespace leakloop {

// One target's dumps in the run folder, and their records.
class DumpStore {
 public:
  // Both must outlive the store.
  DumpStore(const LocatorContext& context, std::vector<DumpRecord>& records)
      : context_(context), records_(records) {}
  DumpStore(const DumpStore&) = delete;
  DumpStore& operator=(const DumpStore&) = delete;

  // Has `write` make the file, and records it unless that throws.
  fs::path add(int iteration, std::string_view suffix,
               const std::function<void(const fs::path&)>& write);

  // Whether the newest dump is of this iteration, and its file if that is still kept.
  bool has_taken(int iteration) const;
  std::optional<fs::path> file_of(int iteration) const;

  // Keeps the newest, as far as their number and size allow.
  void prune();

 private:
  fs::path path_of(const DumpRecord& dump) const;

  const LocatorContext& context_;
  std::vector<DumpRecord>& records_;
};

}  // namespace leakloop
