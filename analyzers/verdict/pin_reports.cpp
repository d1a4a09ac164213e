#include "analyzers/verdict/pin_reports.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "analyzers/model/finding.h"
#include "analyzers/verdict/room.h"
#include "analyzers/verdict/thresholds.h"

namespace leakloop::verdict {
namespace {

// The share of one pin in one family.
struct Share {
  const PinRecord* record;
  const Family* family;
  const Holding* holding;
};

// The loaders that the pins with this fingerprint held in one dump, as their number and the
// generation of the oldest.
std::pair<int, int> held_by(const std::string& fingerprint, const Sighting& sighting) {
  std::pair held(0, INT_MAX);
  for (const auto& [family, holding] : sighting.holdings) {
    if (holding->pin.fingerprint != fingerprint) continue;
    held.first += static_cast<int>(holding->loaders.size());
    for (const HeldLoader& loader : holding->loaders)
      held.second = std::min(held.second, loader.generation);
  }
  return held;
}

// A route that grows may also hold a single loader of another family, or a culprit that is removed
// in time. Those are no part of the leak.
std::vector<Share> shares_of(const PinRecord& record) {
  const Sighting& shown = record.sightings[record.shown];
  std::vector<Share> shares;
  shares.reserve(shown.holdings.size());
  for (const auto& [family, holding] : shown.holdings) shares.push_back({&record, family, holding});
  if (record.state != PinState::kGrowing || record.is_accepted()) return shares;
  const auto leave_out = [&](const auto& is_no_part) {
    if (!std::ranges::all_of(shares, is_no_part)) std::erase_if(shares, is_no_part);
  };
  leave_out([](const Share& share) { return share.holding->loaders.size() < 2; });
  leave_out([&](const Share& share) {
    if (record.shown == 0) return false;
    const std::string& fingerprint = share.holding->pin.fingerprint;
    const auto [count, oldest] = held_by(fingerprint, shown);
    const auto [count_before, oldest_before] =
        held_by(fingerprint, record.sightings[record.shown - 1]);
    const bool has_let_go = oldest > oldest_before;
    const bool has_stopped = count <= held_by(fingerprint, record.sightings.front()).first;
    return has_stopped || (has_let_go && count <= count_before);
  });
  return shares;
}

Pin pin_of(const Share& share) {
  const PinRecord& record = *share.record;
  Pin pin = share.holding->pin;
  pin.state = record.state;
  pin.generations = generations_of(share.holding->loaders);
  if (record.shown > 0) {
    pin.growth =
        std::min(pin.loaders, held_by(pin.fingerprint, record.sightings[record.shown]).first -
                                  held_by(pin.fingerprint, record.sightings.front()).first);
  }
  pin.known = record.known;
  pin.limit = record.facts.limit;
  pin.facts = record.facts;
  pin.ruling = record.ruling;
  return pin;
}

// From the oldest generation to the newest, so that a late start does not lower it.
double loaders_per_iteration(const std::vector<HeldLoader>& loaders, const Evidence& evidence) {
  const auto of_this_run = std::ranges::upper_bound(loaders, evidence.lives.first_iteration(), {},
                                                    &HeldLoader::generation);
  if (of_this_run == loaders.end() || of_this_run->generation == loaders.back().generation) {
    return static_cast<double>(loaders.size()) / std::max(1, evidence.iterations());
  }
  const auto newer =
      std::ranges::upper_bound(loaders, of_this_run->generation, {}, &HeldLoader::generation);
  return static_cast<double>(loaders.end() - newer) /
         (loaders.back().generation - of_this_run->generation);
}

// A dump measures what all old loaders of a family retain. Where a cache holds some of them, the
// leak gets its proportion.
Leak leak_through(const std::vector<Share>& shares, const Evidence& evidence) {
  const Family& family = *shares.front().family;
  Leak leak = leak_of(family);
  leak.pins.clear();
  std::map<int, HeldLoader> by_index;
  for (const Share& share : shares) {
    leak.pins.push_back(pin_of(share));
    for (const HeldLoader& loader : share.holding->loaders) by_index[loader.index] = loader;
  }
  std::ranges::stable_sort(leak.pins, std::greater(), &Pin::loaders);
  std::vector<HeldLoader> loaders;
  loaders.reserve(by_index.size());
  for (const auto& [index, loader] : by_index) loaders.push_back(loader);
  std::ranges::stable_sort(loaders, {}, &HeldLoader::generation);

  leak.target = evidence.target;
  leak.loaders = static_cast<int>(loaders.size());
  leak.stale = static_cast<int>(std::ranges::count(loaders, true, &HeldLoader::closed));
  leak.per_iteration = loaders_per_iteration(loaders, evidence);
  const double share =
      static_cast<double>(leak.loaders) / std::max(leak.loaders, std::max(1, family.old_loaders));
  leak.freed_loaders = static_cast<int>(std::lround(share * leak.freed_loaders));
  leak.freed_classes = std::llround(share * static_cast<double>(leak.freed_classes));
  leak.retained_bytes = std::llround(share * static_cast<double>(leak.retained_bytes));
  const PinRecord& record = *shares.front().record;
  const double per_class =
      metaspace_per_class(family.type, record.sightings[record.shown].dump->iteration, evidence);
  leak.metaspace_bytes =
      std::llround(std::clamp(per_class * static_cast<double>(leak.freed_classes), 0.0, 1e15));
  return leak;
}

// A loader of the last iteration may be closed and still be at work, and so may one that only an
// earlier dump saw. The JVM's compilers may hold two, each by a JNI reference, and on a busy
// machine they do so for some iterations before they let go.
bool is_worth_a_note(const PinRecord& record) {
  const Sighting& last = record.last();
  const bool holds_older =
      !last.loaders.empty() && last.loaders.front().generation < last.dump->iteration;
  const bool may_be_compilers =
      record.sightings[record.shown].holdings.front().second->pin.cause == Cause::kJniGlobal;
  const bool holds_many = record.facts.most_held() > (may_be_compilers ? 2 : 1);
  return holds_many || (holds_older && !(may_be_compilers && record.facts.has_let_go()));
}

NoteKind kind_of_note(const PinRecord& record) {
  if (record.is_accepted()) return NoteKind::kKnownLeak;
  if (record.ruling == Ruling::kTolerated) return NoteKind::kLetThrough;
  if (record.state == PinState::kExpiring) return NoteKind::kSlowRelease;
  return record.state == PinState::kGrowing ? NoteKind::kUnconfirmed : NoteKind::kBounded;
}

}  // namespace

std::vector<Leak> leaks_through(std::span<const PinRecord* const> pins, const Evidence& evidence) {
  std::map<std::pair<std::string, size_t>, std::vector<Share>> by_family_and_dump;
  for (const PinRecord* record : pins) {
    for (const Share& share : shares_of(*record))
      by_family_and_dump[{share.family->name, record->shown}].push_back(share);
  }
  std::vector<Leak> leaks;
  leaks.reserve(by_family_and_dump.size());
  for (const auto& [key, shares] : by_family_and_dump)
    leaks.push_back(leak_through(shares, evidence));
  return leaks;
}

std::vector<Note> notes_on(std::span<const PinRecord* const> pins) {
  // A carried loader joins the note on its carrier, and an accepted finding has one note of its
  // own.
  std::vector<Share> all;
  std::map<std::string, std::string> subjects;
  for (const PinRecord* record : pins) {
    if (record->of_objects || (!record->is_accepted() && !is_worth_a_note(*record))) continue;
    for (const Share& share : shares_of(*record)) {
      all.push_back(share);
      const Pin& pin = share.holding->pin;
      if (pin.fingerprint == pin.finding) subjects.try_emplace(pin.finding, share.family->name);
    }
  }
  std::map<std::pair<NoteKind, std::string>, std::vector<Share>> by_kind_and_subject;
  for (const Share& share : all) {
    const NoteKind kind = kind_of_note(*share.record);
    const std::string& finding = finding_of(share.holding->pin);
    const std::string& family =
        subjects.contains(finding) ? subjects.at(finding) : share.family->name;
    by_kind_and_subject[{kind, kind == NoteKind::kKnownLeak ? finding : family}].push_back(share);
  }
  std::vector<Note> notes;
  for (auto& [key, shares] : by_kind_and_subject) {
    std::ranges::stable_sort(shares, std::greater(), [](const Share& share) {
      const Pin& pin = share.holding->pin;
      return std::tuple(pin.fingerprint == finding_of(pin), share.record->facts.most_held(),
                        pin.loaders);
    });
    Note& note = notes.emplace_back(
        Note{.kind = key.first, .remark = remark::PinHolds{shares.front().family->name}});
    for (const Share& share : shares) note.pins.push_back(pin_of(share));
  }

  return notes;
}

}  // namespace leakloop::verdict
