#include "analyzers/verdict/budgets.h"

#include <algorithm>

#include <fmt/format.h>

#include "analyzers/model/loader_types.h"
#include "analyzers/verdict/series.h"
#include "support/text.h"

namespace leakloop::verdict {
namespace {

constexpr size_t kLeastWindow = 3;

std::string multiplying_classes(const Evidence& evidence) {
  std::vector<std::string> parts;
  parts.reserve(evidence.multiplying.size());
  for (const ClassSeries& series : evidence.multiplying) {
    parts.push_back(fmt::format("{} of {}{}{}", series.count, series.pattern,
                                series.source.empty() ? "" : " from ", series.source));
  }
  if (parts.empty()) return "";
  return fmt::format(" Loaded since the warm-up, and still there: {}.", fmt::join(parts, "; "));
}

void note_class_growth(const Evidence& evidence, const Policy& policy, std::vector<Note>& notes) {
  for (const auto& entry : evidence.samples.back().families) {
    const std::string& type = entry.first;
    if (is_call_site_loader(type)) continue;
    const Floors loaders(after_warmup(evidence, policy, loaders_of_type(type)));
    const Series classes = after_warmup(evidence, policy, [&](const Sample& sample) {
      return sample.families.contains(type) ? sample.families.at(type).classes : 0;
    });
    const Floors floors(classes);
    // The boot loader of a healthy JVM gains some ten lambda forms an iteration for a long time.
    const int64_t least_rate = type == kBootLoaderName ? 15 : 1;
    if (floors.window < kLeastWindow || loaders.lowest[2] > loaders.lowest[0] ||
        floors.least_rise() < least_rate * static_cast<int64_t>(floors.window)) {
      continue;
    }
    notes.push_back({NoteKind::kClassGrowth,
                     fmt::format("Metaspace rises while loaders do not: {} gains {:.1f} classes an "
                                 "iteration, and keeps them as long as it lives.{}",
                                 type, slope(classes), multiplying_classes(evidence))});
  }
}

void note_heap_growth(const Evidence& evidence, const Policy& policy, std::vector<Note>& notes) {
  constexpr int64_t kLeastRise = int64_t{512} << 10;
  const Series heap = after_warmup(evidence, policy, &Sample::heap_used);
  const Floors floors(heap);
  const bool is_plain = floors.window >= kLeastWindow &&
                        floors.least_rise() >= std::max(kLeastRise, floors.lowest[0] / 20);
  if (!is_plain && evidence.growing_classes.empty()) return;
  std::string text = fmt::format("The heap rises by {} an iteration while loaders do not.",
                                 format_bytes(slope(heap)));
  for (const GrowingClass& each : evidence.growing_classes) {
    text += fmt::format(" {} gains {:.1f} instances an iteration{}{}.", each.name,
                        each.per_iteration, each.holder.empty() ? "" : ", held by ", each.holder);
  }
  if (evidence.growing_classes.empty() && !policy.heap_budget) {
    text +=
        " Set assert.heap.per_iteration to have the classes named, and to fail past that budget.";
  }
  notes.push_back({NoteKind::kHeapGrowth, text});
}

void note_small_cap(const Evidence& evidence, std::vector<Note>& notes) {
  const auto cap = static_cast<double>(evidence.max_metaspace);
  const auto used = static_cast<double>(evidence.samples.back().metaspace_used);
  const double limit = cap * (evidence.expires_at > 0 ? evidence.expires_at : 1);
  const bool ran_out = evidence.mishap && evidence.mishap->out_of_metaspace;
  if (!ran_out && (cap == 0 || used < 0.9 * limit)) return;
  notes.push_back(
      {NoteKind::kCapTooSmall,
       fmt::format("No loaders pile up, yet the metaspace cap of {} {}: the load itself "
                   "needs that much. Raise the cap.",
                   format_bytes(cap), ran_out ? "ran out" : "is nearly used up")});
}

}  // namespace

std::vector<Note> growth_notes(const Evidence& evidence, const Policy& policy) {
  std::vector<Note> notes;
  if (evidence.samples.empty()) return notes;
  note_class_growth(evidence, policy, notes);
  const bool classes_grow = !notes.empty();
  const auto rises = [](const Trend& trend) { return trend.shape == Trend::Shape::kRising; };
  if (std::ranges::any_of(read_trends(evidence, policy), rises)) return notes;
  note_heap_growth(evidence, policy, notes);
  if (!classes_grow) note_small_cap(evidence, notes);
  return notes;
}

std::string broken_budget(const Evidence& evidence, const Policy& policy) {
  const auto check = [&](std::string_view name, std::optional<int64_t> budget,
                         const Measure& measure) -> std::string {
    if (!budget) return "";
    const Series sizes = after_warmup(evidence, policy, measure);
    const Floors floors(sizes);
    const double rate = slope(sizes);
    // One step up is no growth by the iteration, whatever it does to the slope.
    if (floors.window < kLeastWindow || !floors.rise_twice()) return "";
    if (rate <= static_cast<double>(*budget)) return "";
    return fmt::format("The {} grows by {} an iteration; assert.{} allows {}.", name,
                       format_bytes(rate), name, format_bytes(static_cast<double>(*budget)));
  };
  const std::string metaspace =
      check("metaspace", policy.metaspace_budget, &Sample::metaspace_used);
  return metaspace.empty() ? check("heap", policy.heap_budget, &Sample::heap_used) : metaspace;
}

}  // namespace leakloop::verdict
