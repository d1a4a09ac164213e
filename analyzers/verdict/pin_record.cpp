#include "analyzers/verdict/pin_record.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "analyzers/verdict/acceptance.h"
#include "analyzers/verdict/object_facts.h"

namespace leakloop::verdict {
namespace {

void list_loaders(Sighting& sighting) {
  std::map<int, HeldLoader> by_index;
  for (const auto& [family, holding] : sighting.holdings) {
    for (const HeldLoader& loader : holding->loaders) by_index[loader.index] = loader;
  }
  for (const auto& [index, loader] : by_index) sighting.loaders.push_back(loader);
  std::ranges::stable_sort(sighting.loaders, {}, &HeldLoader::generation);
}

std::vector<Sighting> blank_sightings(const Evidence& evidence) {
  std::vector<Sighting> blank;
  blank.reserve(evidence.dumps.size());
  for (const DumpFindings& dump : evidence.dumps) blank.push_back({&dump});
  return blank;
}

// A family's name can change from dump to dump, so a pin is known by its route and its type.
std::vector<PinRecord> line_up(const Evidence& evidence, const Policy& policy) {
  const std::vector<Sighting> blank = blank_sightings(evidence);
  std::map<std::tuple<std::string, std::string, std::string>, PinRecord> by_key;
  for (size_t index = 0; index < evidence.dumps.size(); ++index) {
    const Acceptance acceptance(evidence.dumps[index], policy.known);
    for (const Family& family : evidence.dumps[index].families) {
      if (matches_any(policy.ignore, family.type, family.name)) continue;
      for (const Holding& holding : family.holdings) {
        const std::string reason = acceptance.reason_for(holding.pin);
        PinRecord& record = by_key[{family.type, holding.route, reason}];
        if (record.sightings.empty()) record = {family.type, reason, blank};
        record.sightings[index].holdings.emplace_back(&family, &holding);
        record.shown = index;
      }
    }
  }
  std::vector<PinRecord> records;
  for (auto& [key, record] : by_key) {
    for (Sighting& sighting : record.sightings) list_loaders(sighting);
    records.push_back(std::move(record));
  }
  return records;
}

// A budget is for all pins together, so their sum is taken before any is ruled on.
std::vector<PinRecord> records_of_objects(const Evidence& evidence, const Policy& policy) {
  std::vector<PinRecord> records;
  double bytes_of_all = 0;
  for (auto& [pin, facts] : object_pins_of(evidence)) {
    const auto known = policy.known.find(pin.fingerprint);
    const PinRecord& record =
        records.emplace_back(PinRecord{.known = known == policy.known.end() ? "" : known->second,
                                       .sightings = blank_sightings(evidence),
                                       .facts = std::move(facts),
                                       .shown = evidence.dumps.size() - 1,
                                       .of_objects = std::move(pin)});
    const bool grows = state_of(rule_on(record.facts, policy), record.facts) == PinState::kGrowing;
    if (grows && record.known.empty() && record.facts.gains)
      bytes_of_all += record.facts.gains->cost_per_iteration.bytes();
  }
  for (PinRecord& record : records) {
    if (record.facts.gains) record.facts.gains->bytes_of_all_pins = bytes_of_all;
    record.ruling = rule_on(record.facts, policy);
    record.state = state_of(record.ruling, record.facts);
  }
  return records;
}

}  // namespace

bool PinRecord::is_accepted() const {
  if (of_objects)
    return !known.empty() &&
           (state == PinState::kGrowing || standing_of(ruling) != Standing::kHarmless);
  return !known.empty() && state != PinState::kExpiring &&
         (standing_of(ruling) == Standing::kLeak || !last().loaders.empty());
}

std::vector<PinRecord> pin_records(const Evidence& evidence, const Policy& policy) {
  std::vector<PinRecord> records = line_up(evidence, policy);
  std::set<int> accepted;
  for (const PinRecord& record : records) {
    if (record.known.empty()) continue;
    for (const HeldLoader& loader : record.last().loaders) accepted.insert(loader.index);
  }
  for (PinRecord& record : records) {
    record.facts = facts_of(record.sightings, record.type, evidence);
    // The memory that an accepted leak has taken is not held against a cache of the same loaders.
    const auto is_accepted = [&](const HeldLoader& loader) {
      return accepted.contains(loader.index);
    };
    if (record.known.empty() && std::ranges::all_of(record.last().loaders, is_accepted)) {
      record.facts.shortage.reset();
      record.facts.ran_out_of_memory = false;
    }
    record.ruling = rule_on(record.facts, policy);
    record.state = state_of(record.ruling, record.facts);
    if (standing_of(record.ruling) == Standing::kLeak)
      record.shown = dump_of_excess(record.facts, policy).value_or(record.shown);
  }
  std::ranges::move(records_of_objects(evidence, policy), std::back_inserter(records));
  return records;
}

}  // namespace leakloop::verdict
