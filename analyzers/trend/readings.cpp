#include "analyzers/trend/readings.h"

#include <algorithm>
#include <tuple>

#include "analyzers/heap/class_table.h"
#include "analyzers/heap/names.h"

namespace leakloop::trend {
namespace {

// Removes a run of digits, or else one character, and returns what to sort it by.
std::tuple<char, size_t, std::string_view> take_part(std::string_view& text) {
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  std::string_view part = text.substr(0, std::max<size_t>(digits, 1));
  text.remove_prefix(part.size());
  if (digits == 0) return {part.front(), 0, ""};
  part.remove_prefix(std::min(part.find_first_not_of('0'), part.size()));
  return {'0', part.size(), part};
}

// "h2" comes before "h10".
bool is_naturally_before(std::string_view a, std::string_view b) {
  while (!a.empty() && !b.empty()) {
    const auto order = take_part(a) <=> take_part(b);
    if (std::is_neq(order)) return std::is_lt(order);
  }
  return a.size() < b.size();
}

}  // namespace

uint32_t Readings::id_of(std::string name) {
  const uint32_t id = ids_.try_emplace(name, names_.size()).first->second;
  if (id == names_.size()) names_.push_back(std::move(name));
  return id;
}

uint32_t Readings::id_of_class(std::string_view spelling) {
  if (const auto known = ids_.find(spelling); known != ids_.end()) return known->second;
  const uint32_t id = id_of(heap::without_generated_numbers(heap::source_name(spelling)));
  ids_.emplace(spelling, id);
  return id;
}

void put_in_order(std::vector<Snapshot>& snapshots) {
  std::ranges::stable_sort(snapshots, is_naturally_before, &Snapshot::label);
  if (std::ranges::all_of(snapshots, [](const Snapshot& each) { return each.time.has_value(); })) {
    std::ranges::stable_sort(snapshots, {}, &Snapshot::time);
  }
}

}  // namespace leakloop::trend
