#include "harness/store/dump_store.h"

#include <ranges>

#include <fmt/core.h>

namespace leakloop {

fs::path DumpStore::add(int iteration, std::string_view suffix,
                        const std::function<void(const fs::path&)>& write) {
  const DumpRecord dump{
      iteration, fmt::format("dumps/{}-{:04}{}.hprof", context_.file_stem(), iteration, suffix)};
  std::erase_if(records_, [&](const DumpRecord& earlier) { return earlier.file == dump.file; });
  fs::remove(path_of(dump));
  try {
    write(path_of(dump));
  } catch (const std::exception&) {
    fs::remove(path_of(dump));  // A full disk leaves a part of it.
    throw;
  }
  records_.push_back(dump);
  return path_of(dump);
}

bool DumpStore::has_taken(int iteration) const {
  return !records_.empty() && records_.back().iteration == iteration;
}

std::optional<fs::path> DumpStore::file_of(int iteration) const {
  if (!has_taken(iteration) || records_.back().file.empty()) return std::nullopt;
  return path_of(records_.back());
}

void DumpStore::prune() {
  const Scenario& scenario = context_.scenario;
  int kept = 0;
  auto room = static_cast<uintmax_t>(scenario.dump_budget) / scenario.targets.size();
  for (DumpRecord& dump : std::views::reverse(records_)) {
    if (dump.file.empty()) continue;
    std::error_code missing;
    const uintmax_t size = fs::file_size(path_of(dump), missing);
    if (++kept <= scenario.dumps_kept && size <= room) {
      room -= size;
    } else {
      fs::remove(path_of(dump), missing);
      dump.file.clear();
    }
  }
}

// The record may come from a stored run, and must not lead out of the folder.
fs::path DumpStore::path_of(const DumpRecord& dump) const {
  return context_.folder.dumps() / fs::path(dump.file).filename();
}

}  // namespace leakloop
