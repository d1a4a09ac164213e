#include "analyzers/verdict/budgets.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analyzers/model/loader_types.h"
#include "analyzers/verdict/series.h"
#include "support/text.h"

namespace leakloop::verdict {
namespace {

constexpr size_t kLeastWindow = 2;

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

void note_class_growth(const Evidence& evidence, std::vector<Note>& notes) {
  for (const auto& entry : evidence.last_sample().families) {
    const std::string& type = entry.first;
    if (is_call_site_loader(type)) continue;
    const Floors loaders(after_warmup(
        evidence, [&](const Sample& sample) { return loaders_of(sample.families, type); }));
    const Series classes = after_warmup(evidence, [&](const Sample& sample) {
      return sample.families.contains(type) ? sample.families.at(type).classes : 0;
    });
    const Floors floors(classes);
    // The boot loader of a healthy JVM gains some ten lambda forms an iteration for a long time.
    const int64_t least_rate = type == kBootLoaderName ? 15 : 1;
    if (floors.window < kLeastWindow || loaders.lowest[2] > loaders.lowest[0] ||
        floors.least_rise() <
            least_rate * evidence.samples.stride() * static_cast<int64_t>(floors.window)) {
      continue;
    }
    notes.push_back({NoteKind::kClassGrowth,
                     fmt::format("Metaspace rises while loaders do not: {} gains {:.1f} classes an "
                                 "iteration, and keeps them as long as it lives.{}",
                                 type, slope(classes) / evidence.samples.stride(),
                                 multiplying_classes(evidence))});
  }
}

// The slope that is left when the largest step is cut down to a usual one. One step up is no
// growth by the iteration, whatever it does to a line through the samples.
double steady_slope(std::span<const int64_t> values, int64_t least_rise) {
  if (values.size() < 3 * kLeastWindow) return 0;
  Series steps(values.size());
  std::adjacent_difference(values.begin(), values.end(), steps.begin());
  Series sorted(steps.begin() + 1, steps.end());
  std::ranges::sort(sorted);
  // Growth that comes in equal bursts keeps them all, as the second largest is then as large.
  *std::max_element(steps.begin() + 1, steps.end()) =
      std::max<int64_t>(0, sorted[sorted.size() - 2]);
  Series levelled(values.size());
  std::partial_sum(steps.begin(), steps.end(), levelled.begin());
  const int64_t rise = std::min(Floors(values).least_rise(), Floors(levelled).least_rise());
  return rise >= least_rise ? slope(levelled) : 0;
}

// Over the whole run or, since growth may start late, over its second half. It is zero unless the
// floor rises by `least_rise` from each third of that stretch to the next.
double steady_growth(const Evidence& evidence, const Resource& resource, int64_t least_rise) {
  const Series values = after_warmup(evidence, resource.measure);
  return std::max(steady_slope(values, least_rise),
                  steady_slope(std::span(values).last(values.size() / 2), least_rise)) /
         evidence.samples.stride();
}

std::string amount_of(const Resource& resource, double amount) {
  return resource.in_bytes ? format_bytes(amount) : fmt::format("{:.3g}", amount);
}

std::string growing_classes(const Evidence& evidence) {
  std::string text;
  for (const GrowingClass& each : evidence.growing_classes) {
    const std::string gain = each.is_in_bytes ? format_bytes(each.per_iteration)
                                              : fmt::format("{:.1f} instances", each.per_iteration);
    text += fmt::format(" {} gains {} an iteration{}{}.", each.name, gain,
                        each.holder.empty() ? "" : ", held by ", each.holder);
  }
  return text;
}

void note_growth(const Evidence& evidence, const Policy& policy, const Resource& resource,
                 NoteKind kind, std::vector<Note>& notes) {
  const bool is_heap = kind == NoteKind::kHeapGrowth;
  // A large heap moves by megabytes for no reason.
  const int64_t noise =
      is_heap ? evidence.samples.from(evidence.lives.warmup_end()).heap_used / 20 : 0;
  double rate = steady_growth(evidence, resource, std::max(resource.least_rise, noise));
  const std::string classes = is_heap ? growing_classes(evidence) : "";
  if (rate <= 0 && classes.empty()) return;
  if (rate <= 0) rate = rate_of(evidence, resource.measure);
  std::string text = fmt::format("{} rises by {} an iteration.{}", resource.subject,
                                 amount_of(resource, rate), classes);
  if (classes.empty() && !policy.budgets.contains(std::string(resource.key))) {
    text += fmt::format(" Set assert.{}.per_iteration to {}fail past that budget.", resource.key,
                        is_heap ? "have the classes named, and to " : "");
  }
  notes.push_back({kind, text});
}

void note_small_cap(const Evidence& evidence, std::vector<Note>& notes) {
  const auto cap = static_cast<double>(evidence.caps.metaspace);
  const auto used = static_cast<double>(evidence.last_sample().metaspace_used);
  const double limit = cap * (evidence.caps.expires_at > 0 ? evidence.caps.expires_at : 1);
  const bool ran_out = evidence.failure && evidence.failure->out_of_metaspace;
  if (!ran_out && (cap == 0 || used < 0.9 * limit)) return;
  notes.push_back(
      {NoteKind::kCapTooSmall,
       fmt::format("No loaders pile up, yet the metaspace cap of {} {}: the load itself "
                   "needs that much. Raise the cap.",
                   format_bytes(cap), ran_out ? "ran out" : "is nearly used up")});
}

}  // namespace

std::vector<Note> growth_notes(const Evidence& evidence, const Policy& policy,
                               bool loaders_pile_up) {
  std::vector<Note> notes;
  if (evidence.samples.empty()) return notes;
  note_class_growth(evidence, notes);
  if (notes.empty() && !loaders_pile_up) note_small_cap(evidence, notes);
  for (const Resource& resource : kResources) {
    if (!resource.note || (resource.in_bytes && loaders_pile_up)) continue;
    note_growth(evidence, policy, resource, *resource.note, notes);
  }
  return notes;
}

std::string broken_budgets(const Evidence& evidence, const Policy& policy) {
  std::vector<std::string> sentences;
  for (const Resource& resource : kResources) {
    const auto budget = policy.budgets.find(std::string(resource.key));
    if (budget == policy.budgets.end()) continue;
    const double rate = steady_growth(evidence, resource, 1);
    constexpr double kRounding = 1e-6;
    if (rate <= budget->second + kRounding) continue;
    sentences.push_back(fmt::format("{} grows by {} an iteration; assert.{} allows {}.",
                                    resource.subject, amount_of(resource, rate), resource.key,
                                    amount_of(resource, budget->second)));
  }
  return fmt::to_string(fmt::join(sentences, " "));
}

bool lacks_samples_for_budgets(const Evidence& evidence, const Policy& policy) {
  return !policy.budgets.empty() && std::cmp_less(evidence.totals.judged, 3 * kLeastWindow);
}

}  // namespace leakloop::verdict
