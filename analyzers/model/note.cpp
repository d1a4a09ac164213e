#include "analyzers/model/note.h"

#include <algorithm>
#include <array>

namespace leakloop {
namespace {

struct NamedKind {
  NoteKind kind;
  std::string_view name;
};

using enum NoteKind;
constexpr std::array kNamedKinds{
    NamedKind{kSoftOnly, "soft-only"},
    NamedKind{kBounded, "bounded"},
    NamedKind{kSlowRelease, "slow-release"},
    NamedKind{kUnconfirmed, "unconfirmed"},
    NamedKind{kLetThrough, "let-through"},
    NamedKind{kClassGrowth, "class-growth"},
    NamedKind{kHeapGrowth, "heap-growth"},
    NamedKind{kThreadGrowth, "thread-growth"},
    NamedKind{kDescriptorGrowth, "descriptor-growth"},
    NamedKind{kMemoryGrowth, "memory-growth"},
    NamedKind{kCapTooSmall, "cap-too-small"},
    NamedKind{kNothingUnloaded, "nothing-unloaded"},
    NamedKind{kKnownLeak, "known-leak"},
    NamedKind{kKnownLeakGone, "known-leak-gone"},
    NamedKind{kNotJudged, "not-judged"},
    NamedKind{kInitializationOnly, "initialization-only"},
    NamedKind{kCalls, "calls"},
    NamedKind{kUncaught, "uncaught-exception"},
    NamedKind{kFlaky, "flaky"},
    NamedKind{kNewSeries, "new-series"},
    NamedKind{kCleanup, "cleanup"},
    NamedKind{kUnwritten, "unwritten"},
    NamedKind{kSingleDump, "single-dump"},
    NamedKind{kSeveralDumps, "several-dumps"},
    NamedKind{kPartial, "partial"},
    NamedKind{kWiped, "wiped"},
    NamedKind{kKnownLeakBroad, "known-leak-broad"},
};

}  // namespace

std::string_view name_of(NoteKind kind) {
  return std::ranges::find(kNamedKinds, kind, &NamedKind::kind)->name;
}

std::optional<NoteKind> note_kind_named(std::string_view name) {
  const auto* found = std::ranges::find(kNamedKinds, name, &NamedKind::name);
  return found == kNamedKinds.end() ? std::nullopt : std::optional(found->kind);
}

}  // namespace leakloop
