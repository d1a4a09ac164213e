#include "analyzers/verdict/object_reports.h"

#include <algorithm>

#include "analyzers/verdict/thresholds.h"

namespace leakloop::verdict {
namespace {

Pin with_ruling(Pin pin, const PinRecord& record) {
  pin.state = record.state;
  pin.known = record.known;
  pin.facts = record.facts;
  pin.ruling = record.ruling;
  return pin;
}

Cost<double> recent_cost_of(const PinRecord& record) {
  if (!record.of_objects) return {};
  const std::optional<Pile>& pile = record.of_objects->pile;
  return pile ? pile->cost_per_iteration : Cost<double>();
}

// A holder that has levelled off, or gains next to nothing, is what every JVM has by the dozen.
std::optional<NoteKind> kind_of_note_on(const PinRecord& record, const Cost<double>& cost) {
  if (record.is_accepted()) return NoteKind::kKnownLeak;
  const bool takes_counts = is_growing(record.facts) && (cost.threads > 0 || cost.descriptors > 0);
  if (cost.bytes() < kBytesWorthANote && !takes_counts) return std::nullopt;
  if (record.state == PinState::kExpiring) return NoteKind::kSlowRelease;
  if (record.state == PinState::kBounded)
    return record.facts.has_let_go() ? std::nullopt : std::optional(NoteKind::kBounded);
  if (record.ruling != Ruling::kWithinBudget) return NoteKind::kUnconfirmed;
  if (cost.threads > 0) return NoteKind::kThreadGrowth;
  return cost.descriptors > 0 ? NoteKind::kDescriptorGrowth : NoteKind::kHeapGrowth;
}

}  // namespace

std::vector<Leak> leaks_of_objects(std::span<const PinRecord* const> pins,
                                   const Evidence& evidence) {
  std::vector<Leak> leaks;
  for (const PinRecord* record : pins) {
    if (!record->of_objects || !record->of_objects->pile) continue;
    Leak& leak = leaks.emplace_back(leak_of_objects(with_ruling(*record->of_objects, *record)));
    leak.target = evidence.target;
    leak.per_iteration = record->of_objects->pile->per_iteration;
  }
  return leaks;
}

// Of each kind, the few that take the most are enough; but each accepted one must be told.
std::vector<Note> notes_on_objects(std::span<const PinRecord* const> pins) {
  constexpr int kMostOfAKind = 3;

  std::vector<const PinRecord*> records(pins.begin(), pins.end());
  std::ranges::stable_sort(records, std::greater(),
                           [](const PinRecord* record) { return recent_cost_of(*record).bytes(); });
  std::vector<Note> notes;
  for (const PinRecord* record : records) {
    if (!record->of_objects) continue;
    const std::optional<NoteKind> kind = kind_of_note_on(*record, recent_cost_of(*record));
    const auto is_told = [&](const Note& note) {
      return note.pins.front().fingerprint == record->of_objects->fingerprint;
    };
    if (!kind || std::ranges::any_of(notes, is_told) ||
        (kind != NoteKind::kKnownLeak &&
         std::ranges::count(notes, *kind, &Note::kind) == kMostOfAKind))
      continue;
    notes.push_back({.kind = *kind,
                     .pins = {with_ruling(*record->of_objects, *record)},
                     .remark = remark::ObjectsPileUp()});
  }
  return notes;
}

Cost<double> cost_of_all(std::span<const PinRecord> pins) {
  Cost<double> all;
  for (const PinRecord& record : pins) {
    const Cost<double> cost = recent_cost_of(record);
    all = {all.heap_bytes + cost.heap_bytes, all.direct_bytes + cost.direct_bytes,
           all.threads + cost.threads, all.descriptors + cost.descriptors};
  }
  return all;
}

}  // namespace leakloop::verdict
