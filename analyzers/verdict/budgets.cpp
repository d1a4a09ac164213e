#include "analyzers/verdict/budgets.h"

#include <algorithm>
#include <utility>

#include "analyzers/model/loader_types.h"
#include "analyzers/verdict/heap_signs.h"
#include "analyzers/verdict/series.h"
#include "analyzers/verdict/thresholds.h"

namespace leakloop::verdict {
namespace {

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
    notes.push_back({.kind = NoteKind::kClassGrowth,
                     .remark = remark::ClassesMultiply{
                         type, slope(classes) / evidence.samples.stride(), evidence.multiplying}});
  }
}

// Metaspace gets no such note, since it never flattens.
struct GrowthNote {
  Resource resource;
  NoteKind kind;
  int64_t least_rise;  // From each third of a run to the next.
};

constexpr GrowthNote kHeapNote{kHeap, NoteKind::kHeapGrowth, 512 << 10};
constexpr GrowthNote kThreadNote{kThreads, NoteKind::kThreadGrowth, 2};
constexpr GrowthNote kDescriptorNote{kDescriptors, NoteKind::kDescriptorGrowth, 2};

// The heap that the old loaders of the last dump have taken, for each iteration.
double heap_of_old_loaders(const Evidence& evidence) {
  if (evidence.dumps.empty()) return 0;
  double bytes = 0;
  for (const Family& family : evidence.dumps.back().families)
    bytes += static_cast<double>(family.freed_bytes);
  return bytes / std::max(1, evidence.dumps.back().iteration - evidence.origin);
}

void note_growth(const Evidence& evidence, const Policy& policy, const GrowthNote& growth,
                 int64_t noise, std::vector<GrowingClass> classes, std::vector<Note>& notes) {
  const Resource& resource = growth.resource;
  double rate = steady_growth(evidence, resource, std::max(growth.least_rise, noise));
  if (rate <= 0 && classes.empty()) return;
  if (rate <= 0) rate = rate_of(evidence, resource.measure);
  const bool has_budget = policy.budgets.contains(std::string(resource.key));
  notes.push_back(
      {.kind = growth.kind,
       .remark = remark::ResourceGrows{resource, rate, has_budget, std::move(classes)}});
}

// A large heap moves by megabytes for no reason. Old loaders explain their own bytes, and about as
// much again for what the JVM keeps about them.
void note_heap_growth(const Evidence& evidence, const Policy& policy, std::vector<Note>& notes) {
  const double explained = 2 * heap_of_old_loaders(evidence);
  if (explained > 0 && rate_of(evidence, &Sample::heap_used) <= explained) return;
  const int64_t noise = evidence.samples.from(evidence.lives.warmup_end()).heap_used / 20;
  note_growth(evidence, policy, kHeapNote, noise, evidence.growing_classes, notes);
}

void note_small_cap(const Evidence& evidence, std::vector<Note>& notes) {
  const auto cap = static_cast<double>(evidence.caps.metaspace);
  const auto used = static_cast<double>(evidence.last_sample().metaspace_used);

  const bool ran_out = evidence.failure && evidence.failure->out_of_metaspace;
  if (!ran_out && (cap == 0 || used < 0.9 * evidence.caps.fatal_metaspace())) return;
  notes.push_back({.kind = NoteKind::kCapTooSmall,
                   .remark = remark::CapTooSmall{evidence.caps.metaspace, ran_out}});
}

}  // namespace

std::vector<Note> growth_notes(const Evidence& evidence, const Policy& policy,
                               const Explained& explained) {
  std::vector<Note> notes;
  if (evidence.samples.empty()) return notes;
  if (!explained.counts) note_class_growth(evidence, notes);
  if (notes.empty() && !explained.counts && !explained.cap) note_small_cap(evidence, notes);
  if (!explained.heap_by_dumps && (!explained.heap || !evidence.growing_classes.empty()))
    note_heap_growth(evidence, policy, notes);
  if (explained.counts) return notes;
  if (explained.by_objects.threads <= 0) note_growth(evidence, policy, kThreadNote, 0, {}, notes);
  if (explained.by_objects.descriptors <= 0)
    note_growth(evidence, policy, kDescriptorNote, 0, {}, notes);
  const std::optional<double> memory = memory_growth(evidence, explained.by_objects.direct_bytes);
  if (memory && !explained.memory)
    notes.push_back(
        {.kind = NoteKind::kMemoryGrowth, .remark = remark::ResourceGrows{kResident, *memory}});
  return notes;
}

ground::BudgetsBroken broken_budgets(const Evidence& evidence, const Policy& policy,
                                     const Explained& explained) {
  // The first iterations of a healthy JVM cost more than its later ones. So if trouble has ended a
  // run before its plan, a budget must be broken clearly.
  constexpr double kClearly = 2;
  const bool is_unfinished = (evidence.failure || !evidence.obstacle.empty()) &&
                             !evidence.ran_out_of_memory() &&
                             evidence.iterations() < stretch_of(policy);
  ground::BudgetsBroken broken;
  for (const Resource& resource : kResources) {
    const auto budget = policy.budgets.find(std::string(resource.key));
    if (budget == policy.budgets.end() || (resource.key == kHeap.key && explained.heap_by_dumps))
      continue;
    const double rate = steady_growth(evidence, resource, 1);
    constexpr double kRounding = 1e-6;
    if (rate > (is_unfinished ? kClearly : 1) * budget->second + kRounding)
      broken.overruns.push_back({resource, rate, budget->second});
  }
  return broken;
}

ground::BudgetsBroken budgets_broken_by(const PinFacts& pin, const Policy& policy) {
  ground::BudgetsBroken broken;
  if (!pin.gains) return broken;
  const Cost<double>& cost = pin.gains->cost_per_iteration;
  for (const auto& [resource, rate] :
       {std::pair(kHeap, std::max(cost.bytes(), pin.gains->bytes_of_all_pins)),
        std::pair(kThreads, cost.threads), std::pair(kDescriptors, cost.descriptors)}) {
    const auto budget = policy.budgets.find(std::string(resource.key));
    if (budget != policy.budgets.end() && rate > budget->second)
      broken.overruns.push_back({resource, rate, budget->second});
  }
  return broken;
}

bool lacks_samples_for_budgets(const Evidence& evidence, const Policy& policy) {
  return !policy.budgets.empty() && std::cmp_less(evidence.totals.judged, 3 * kLeastWindow);
}

}  // namespace leakloop::verdict
