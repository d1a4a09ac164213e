#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzers/model/remark.h"

namespace leakloop {

// Each kind has a row in note.cpp, with the name under which reports and scripts know it.
enum class NoteKind : uint8_t {
  kSoftOnly,
  kBounded,
  kSlowRelease,
  kUnconfirmed,
  kLetThrough,
  kClassGrowth,
  kHeapGrowth,
  kThreadGrowth,
  kDescriptorGrowth,
  kMemoryGrowth,
  kCapTooSmall,
  kNothingUnloaded,
  kKnownLeak,
  kKnownLeakGone,
  kKnownLeakBroad,
  kNotJudged,
  kInitializationOnly,
  kCalls,
  kUncaught,
  kFlaky,
  kNewSeries,
  kCleanup,
  kUnwritten,
  kSingleDump,
  kSeveralDumps,
  kPartial,
  kWiped,
};

std::string_view name_of(NoteKind kind);
std::optional<NoteKind> note_kind_named(std::string_view name);

// Something that a person should know, and that does not decide the verdict.
struct Note {
  NoteKind kind = NoteKind::kBounded;
  std::string text;  // Of a note that the harness made, or that comes from a run folder.
  std::string target;
  std::vector<Pin> pins;         // The paths that it speaks of.
  std::optional<Remark> remark;  // An analyzer gives this in place of a text.
};

}  // namespace leakloop
