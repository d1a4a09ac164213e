#include "analyzers/model/result.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analyzers/model/loader_types.h"
#include "analyzers/model/named_values.h"
#include "support/text.h"

namespace leakloop {
namespace {

constexpr std::array<std::string_view, 6> kVerdictNames{"pass", "inconclusive", "failed",
                                                        "leak", "running",      "interrupted"};
constexpr std::array<std::string_view, 3> kPinStateNames{"growing", "bounded", "expiring"};
constexpr std::array<std::string_view, 5> kShortageNames{"time", "heap", "metaspace",
                                                         "another-target", "container"};

}  // namespace

std::string_view name_of(Verdict verdict) { return kVerdictNames.at(static_cast<size_t>(verdict)); }

std::optional<Verdict> verdict_named(std::string_view name) {
  return value_named<Verdict>(kVerdictNames, name);
}

std::string_view name_of(PinState state) { return kPinStateNames.at(static_cast<size_t>(state)); }

std::optional<PinState> pin_state_named(std::string_view name) {
  return value_named<PinState>(kPinStateNames, name);
}

std::string_view name_of(Shortage shortage) {
  return kShortageNames.at(static_cast<size_t>(shortage));
}

std::optional<Shortage> shortage_named(std::string_view name) {
  return value_named<Shortage>(kShortageNames, name);
}

int total_loaders(const LoaderCounts& counts) {
  int64_t total = 0;
  for (const auto& [type, count] : counts) total += can_leak(type) ? count.loaders : 0;
  // A damaged journal's counts may add up to anything.
  return static_cast<int>(std::clamp<int64_t>(total, -kLargestCount, kLargestCount));
}

std::vector<Pin> pins_of(std::span<const Holding> holdings) {
  std::vector<Pin> pins;
  pins.reserve(holdings.size());
  for (const Holding& holding : holdings) pins.push_back(holding.pin);
  return pins;
}

Leak leak_of(const Family& family) {
  return {.type = family.type,
          .family = family.name,
          .loaders = family.old_loaders,
          .in_use = family.strong - family.old_loaders,
          .stale = family.stale,
          .freed_loaders = family.freed_loaders,
          .freed_classes = family.freed_classes,
          .retained_bytes = family.freed_bytes,
          .pins = pins_of(family.holdings),
          .duplicates = family.duplicates};
}

Leak leak_of_objects(const Pin& pin) {
  return {.type = pin.culprit,
          .family = pin.culprit,
          .retained_bytes = pin.pile.value_or(Pile()).cost.heap_bytes,
          .pins = {pin}};
}

Note soft_only_note(const Family& family, remark::SoftlyHeld outlook) {
  outlook.family = family.name;
  outlook.loaders = family.soft;
  constexpr size_t kMostPaths = 2;
  Note note{.kind = NoteKind::kSoftOnly, .pins = family.soft_holders, .remark = std::move(outlook)};
  note.pins.resize(std::min(note.pins.size(), kMostPaths));
  return note;
}

bool matches_any(std::span<const std::string> globs, const std::string& type,
                 const std::string& family) {
  const std::string simple_name = type.substr(type.find_last_of(".$") + 1);
  return std::ranges::any_of(globs, [&](const std::string& glob) {
    return matches_glob(glob, type) || matches_glob(glob, family) || glob == simple_name;
  });
}

Verdict outcome_of(const Analysis& analysis) {
  if (!analysis.leaks.empty() || analysis.out_of_memory) return Verdict::kLeak;
  return analysis.partial ? Verdict::kInconclusive : Verdict::kPass;
}

void drop_unmeasured_slopes(TargetResult& target, int warmup_end) {
  const auto is_judged = [&](const Sample& each) {
    return each.iteration > warmup_end && !each.failed;
  };
  if (std::ranges::count_if(target.samples, is_judged) < 2) {
    target.loaders_per_iteration = target.metaspace_per_iteration = target.heap_per_iteration =
        std::nullopt;
  } else if (target.samples.back().families.empty()) {  // `watch` counts them only with --gc.
    target.loaders_per_iteration = std::nullopt;
  }
}

Verdict outcome_of(const RunResult& run) {
  if (run.expect != Verdict::kLeak) return run.verdict;
  if (run.verdict == Verdict::kLeak) return Verdict::kPass;
  return run.verdict == Verdict::kPass ? Verdict::kLeak : run.verdict;
}

Verdict outcome_of(const Batch& batch) {
  Verdict worst = Verdict::kPass;
  for (const Cell& cell : batch.cells) worst = std::max(worst, outcome_of(cell.run));
  return worst;
}

std::string title_of(const RunResult& run) {
  std::vector<std::string> values;
  values.reserve(run.matrix.size());
  for (const auto& [key, value] : run.matrix) values.push_back(fmt::format("{}={}", key, value));
  return values.empty() ? run.name : fmt::format("{} ({})", run.name, fmt::join(values, ", "));
}

std::string title_of(const Cell& cell, const Batch& batch) {
  const auto is_namesake = [&](const Cell& other) {
    return &other != &cell && other.run.name == cell.run.name &&
           other.run.matrix == cell.run.matrix;
  };
  const std::string title = title_of(cell.run);
  return std::ranges::any_of(batch.cells, is_namesake) ? fmt::format("{} [{}]", title, cell.folder)
                                                       : title;
}

const Pin* find_pin(const RunResult& run, const std::string& fingerprint) {
  const auto find_in = [&](const auto& owners) -> const Pin* {
    for (const auto& owner : owners) {
      const auto found = std::ranges::find(owner.pins, fingerprint, &Pin::fingerprint);
      if (found != owner.pins.end()) return &*found;
    }
    return nullptr;
  };
  const Pin* leaking = find_in(run.leaks);
  return leaking != nullptr ? leaking : find_in(run.notes);
}

}  // namespace leakloop
