#include "analyzers/verdict/acceptance.h"

#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analyzers/model/finding.h"
#include "analyzers/pins/v1_fingerprints.h"

namespace leakloop::verdict {

std::vector<std::string> entries_naming(const Pin& pin, const KnownLeaks& known) {
  std::vector<std::string> entries = pins::v1_entries_naming(pin, known);
  if (known.contains(pin.fingerprint)) entries.insert(entries.begin(), pin.fingerprint);
  return entries;
}

bool is_same_pin(const Pin& one, const Pin& other) {
  return !entries_naming(one, {{other.fingerprint, ""}}).empty() ||
         !entries_naming(other, {{one.fingerprint, ""}}).empty();
}

Acceptance::Acceptance(const DumpFindings& dump, const KnownLeaks& known) {
  for (const Family& family : dump.families) {
    for (const Holding& holding : family.holdings) {
      const std::vector<std::string> entries = entries_naming(holding.pin, known);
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
  std::map<std::string, std::map<std::string, std::string>> titles_by_entry;
  const auto gather = [&](const auto& holders) {
    for (const auto& holder : holders) {
      for (const Pin& pin : holder.pins) {
        titles_by_entry[pin.finding];
        titles_by_entry[pin.fingerprint];
        for (const std::string& entry : pins::v1_entries_naming(pin, known))
          titles_by_entry[entry].try_emplace(finding_of(pin), title_of(pin));
      }
    }
  };
  gather(leaks);
  gather(notes);

  std::vector<Note> about_entries;
  for (const auto& [fingerprint, reason] : known) {
    const auto used = titles_by_entry.find(fingerprint);
    if (used == titles_by_entry.end()) {
      if (!has_verdict) continue;
      about_entries.push_back(
          {NoteKind::kKnownLeakGone,
           fmt::format("The known leak {} ({}) no longer occurs; remove its entry.", fingerprint,
                       reason)});
    } else if (used->second.size() > 1) {
      std::vector<std::string_view> titles;
      for (const auto& [finding, title] : used->second) titles.emplace_back(title);
      about_entries.push_back(
          {NoteKind::kKnownLeakBroad,
           fmt::format("The known leak {} ({}) accepts {} culprits: {}. `leakloop report --accept` "
                       "replaces it with an entry for each; delete those that you do not accept.",
                       fingerprint, reason, titles.size(), fmt::join(titles, "; "))});
    }
  }
  return about_entries;
}

}  // namespace leakloop::verdict
