#pragma once

// Growth that is no loader leak.

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzers/verdict/evidence.h"
#include "analyzers/verdict/policy.h"

namespace leakloop::verdict {

// Something that a JVM can use up. `assert.KEY.per_iteration` gives it a budget.
struct Resource {
  std::string_view key;
  std::string_view subject;  // Of a sentence.
  int64_t Sample::* measure;
  bool in_bytes;
  std::optional<NoteKind> note;  // For steady growth. Metaspace has none: it never flattens.
  int64_t least_rise;            // That the note needs, from each third of a run to the next.
};

inline constexpr std::array kResources{
    Resource{"metaspace", "The metaspace", &Sample::metaspace_used, true, std::nullopt, 0},
    Resource{"heap", "The heap", &Sample::heap_used, true, NoteKind::kHeapGrowth, 512 << 10},
    Resource{"threads", "The number of threads", &Sample::threads, false, NoteKind::kThreadGrowth,
             2},
    Resource{"descriptors", "The number of open descriptors", &Sample::descriptors, false,
             NoteKind::kDescriptorGrowth, 2},
};

// On classes and resources that grow, and on a cap that is too small. Where loaders pile up, they
// explain the heap and the cap.
std::vector<Note> growth_notes(const Evidence& evidence, const Policy& policy,
                               bool loaders_pile_up);

// Says which budgets are exceeded; empty if none is.
std::string broken_budgets(const Evidence& evidence, const Policy& policy);

// Whether the run has budgets, and too few samples to check them.
bool lacks_samples_for_budgets(const Evidence& evidence, const Policy& policy);

}  // namespace leakloop::verdict
