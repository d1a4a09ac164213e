#include "harness/store/journal.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "harness/os/descriptors.h"
#include "reports/reports.h"
#include "support/error.h"
#include "support/text.h"

namespace leakloop {
namespace {

constexpr size_t kBlockBytes = size_t{64} << 10;

// The findings of a dump with a million old loaders take a quarter of this.
constexpr size_t kMostLineBytes = size_t{256} << 20;

template <class Entry>
void read_journal(const fs::path& file, std::span<const TargetResult> targets,
                  const std::function<void(Entry)>& take) {
  const Descriptor descriptor = open_input(file);
  std::string unfinished;
  int line_number = 0;
  for (size_t offset = 0; offset < size_of(descriptor); offset += kBlockBytes) {
    const std::string block = read_from(descriptor, offset, kBlockBytes);
    const size_t whole = block.rfind('\n') + 1;
    const std::string lines =
        whole == 0 ? "" : std::exchange(unfinished, "") + block.substr(0, whole);
    unfinished += block.substr(whole);
    for (const std::string_view line : lines_of(lines)) {
      auto entry = reports::parse_journal_line<Entry>(
          line, fmt::format("{}:{}", file.string(), ++line_number));
      const auto target = std::ranges::find(targets, entry.target, &TargetResult::name);
      if (target != targets.end() && entry.pid == target->process.pid &&
          entry.iteration >= target->first_iteration) {
        take(std::move(entry));
      }
    }
    if (unfinished.size() > kMostLineBytes) {
      throw InputError("{}:{}: the line is over the limit of {}", file.string(), line_number + 1,
                       format_bytes(kMostLineBytes));
    }
  }
}

}  // namespace

Journal::Journal(fs::path file)
    : file_(std::move(file)), descriptor_(try_open(file_, O_RDWR | O_CREAT | O_APPEND)) {
  if (!descriptor_) throw WriteError(file_);
  const size_t whole = map_for_reading(descriptor_).bytes().rfind('\n') + 1;
  if (ftruncate(descriptor_.get(), static_cast<off_t>(whole)) != 0) throw WriteError(file_);
}

void Journal::append(std::string_view line) {
  write_all(descriptor_, line, file_);
  if (!flush_contents(descriptor_)) throw WriteError(file_);
}

void read_samples(const fs::path& folder, std::span<const TargetResult> targets,
                  const std::function<void(Sample)>& take) {
  read_journal(folder / kSamplesFile, targets, take);
}

void read_lives(const fs::path& folder, std::span<const TargetResult> targets,
                const std::function<void(Turnover)>& take) {
  if (fs::exists(folder / kLivesFile)) read_journal(folder / kLivesFile, targets, take);
}

void read_findings(const fs::path& folder, std::span<const TargetResult> targets,
                   const std::function<void(DumpFindings)>& take) {
  if (fs::exists(folder / kFindingsFile)) read_journal(folder / kFindingsFile, targets, take);
}

}  // namespace leakloop
