#include "analyzers/verdict/acceptance.h"

#include <set>

#include "analyzers/heap/names.h"
#include "analyzers/model/finding.h"
#include "analyzers/pins/culprits.h"
#include "analyzers/pins/v1_fingerprints.h"

namespace leakloop::verdict {
namespace {

// Before these causes knew all their marks, such a pin was blamed on another field of its path.
// Users' files of known leaks still have the fingerprints that this gave.
std::vector<std::string> entries_for_other_fields(const Pin& pin, const KnownLeaks& known) {
  using enum Cause;
  std::vector<std::string> entries;
  if (pin.cause != kClassTransformer && pin.cause != kJvmDefault && pin.cause != kThreadGroup)
    return entries;
  for (const std::string& suspect : pin.v1_suspects) {
    for (const Cause cause : {kStaticField, kInstanceField, kJniGlobal}) {
      std::string fingerprint = fingerprint_v2(cause, heap::portable_field_name(suspect),
                                               heap::portable_class_name(pin.culprit),
                                               heap::portable_class_name(pin.loader_type));
      if (known.contains(fingerprint)) entries.push_back(std::move(fingerprint));
    }
  }
  return entries;
}

}  // namespace

std::vector<std::string> broad_entries_naming(const Pin& pin, const KnownLeaks& known) {
  std::vector<std::string> entries = pins::v1_entries_naming(pin, known);
  if (known.empty() || known.contains(pin.fingerprint)) return entries;
  std::string as_cache =
      fingerprint_v2(pin.cause, heap::portable_field_name(pin.suspect), pins::kVariousCulprits,
                     heap::portable_class_name(pin.loader_type));
  if (known.contains(as_cache)) entries.push_back(std::move(as_cache));
  std::ranges::move(entries_for_other_fields(pin, known), std::back_inserter(entries));
  return entries;
}

std::vector<std::string> entries_naming(const Pin& pin, const KnownLeaks& known) {
  std::vector<std::string> entries = broad_entries_naming(pin, known);
  if (known.contains(pin.fingerprint)) entries.insert(entries.begin(), pin.fingerprint);
  return entries;
}

bool is_same_pin(const Pin& one, const Pin& other) {
  return !entries_naming(one, {{other.fingerprint, ""}}).empty() ||
         !entries_naming(other, {{one.fingerprint, ""}}).empty();
}

Acceptance::Acceptance(const DumpFindings& dump, const KnownLeaks& known) {
  // An entry that is some pin's own is meant for that one alone.
  std::set<std::string_view> own;
  for (const Family& family : dump.families) {
    for (const Holding& holding : family.holdings) own.insert(holding.pin.fingerprint);
  }
  for (const Family& family : dump.families) {
    for (const Holding& holding : family.holdings) {
      std::vector<std::string> entries = entries_naming(holding.pin, known);
      std::erase_if(entries, [&](const std::string& entry) {
        return entry != holding.pin.fingerprint && own.contains(entry);
      });
      if (!entries.empty())
        reasons_.try_emplace(holding.pin.fingerprint, known.at(entries.front()));
    }
  }
}

std::string Acceptance::reason_for(const Pin& pin) const {
  auto reason = reasons_.find(pin.fingerprint);
  if (reason == reasons_.end()) reason = reasons_.find(pin.finding);
  return reason == reasons_.end() ? "" : reason->second;
}

std::vector<Note> notes_on_entries(std::span<const Leak> leaks, std::span<const Note> notes,
                                   const KnownLeaks& known, bool has_verdict) {
  std::map<std::string, std::map<std::string, Pin>> findings_by_entry;
  const auto gather = [&](const auto& holders) {
    for (const auto& holder : holders) {
      for (const Pin& pin : holder.pins) {
        findings_by_entry[pin.finding];
        findings_by_entry[pin.fingerprint];
        if (pin.known.empty()) continue;
        for (const std::string& entry : broad_entries_naming(pin, known))
          findings_by_entry[entry].try_emplace(finding_of(pin), pin);
      }
    }
  };
  gather(leaks);
  gather(notes);

  std::vector<Note> about_entries;
  for (const auto& [fingerprint, reason] : known) {
    const auto used = findings_by_entry.find(fingerprint);
    remark::KnownEntry entry{fingerprint, reason};
    if (used == findings_by_entry.end()) {
      if (has_verdict) about_entries.push_back({.kind = NoteKind::kKnownLeakGone, .remark = entry});
    } else if (used->second.size() > 1) {
      for (const auto& [finding, pin] : used->second) entry.accepted.push_back(pin);
      about_entries.push_back({.kind = NoteKind::kKnownLeakBroad, .remark = entry});
    }
  }
  return about_entries;
}

}  // namespace leakloop::verdict
