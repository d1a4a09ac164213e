#include "harness/store/dump_store.h"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "analyzers/loaders/examine.h"
#include "analyzers/objects/examine.h"
#include "support/regex.h"

namespace leakloop {

fs::path DumpStore::add(int iteration, std::string_view suffix,
                        const std::function<void(const fs::path&)>& write) {
  const DumpRecord dump{iteration, fmt::format("dumps/{}-{:04}{}.hprof", stem_, iteration, suffix)};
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

DumpFindings examine_dump(const fs::path& file, const verdict::Evidence& evidence,
                          std::span<const std::string> ignored, std::span<const fs::path> sources) {
  const std::unique_ptr<heap::Dump> dump = heap::Dump::open(file);
  const heap::Graph graph(*dump);
  const classes::CodePlaces code{.sources = {sources.begin(), sources.end()}};
  return {.families = loaders::examine(graph, evidence.lives, ignored, code),
          .objects = objects::examine(graph, loaders::old_loaders_of(graph, evidence.lives),
                                      evidence.dumps, code)};
}

DumpFindings DumpStore::examine_newest(const verdict::Evidence& evidence,
                                       std::span<const std::string> ignored,
                                       std::span<const fs::path> sources) {
  DumpFindings findings = examine_dump(newest(), evidence, ignored, sources);
  prune();
  return findings;
}

// A run that was killed may have written a dump, and not its record.
void DumpStore::remove_unrecorded() const {
  const RE2 own_name(RE2::QuoteMeta(stem_) + R"(-\d{4,}(-oom)?\.hprof)");
  std::error_code missing;
  for (const fs::path& file : fs::directory_iterator(folder_, missing)) {
    const auto is_its_record = [&](const DumpRecord& dump) { return path_of(dump) == file; };
    if (full_match(file.filename().string(), own_name) &&
        std::ranges::none_of(records_, is_its_record)) {
      fs::remove(file, missing);
    }
  }
}

void DumpStore::prune() {
  remove_unrecorded();
  size_t kept = 0;
  uintmax_t room = limits_.bytes;
  for (DumpRecord& dump : std::views::reverse(records_)) {
    if (dump.file.empty()) continue;
    std::error_code missing;
    const uintmax_t size = fs::file_size(path_of(dump), missing);
    if (++kept <= limits_.count && size <= room) {
      room -= size;
    } else {
      fs::remove(path_of(dump), missing);
      dump.file.clear();
    }
  }
}

// The record may come from a stored run, and must not lead out of the folder.
fs::path DumpStore::path_of(const DumpRecord& dump) const {
  return folder_ / fs::path(dump.file).filename();
}

}  // namespace leakloop
