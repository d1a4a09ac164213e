#include "analyzers/loaders/families.h"

#include <algorithm>
#include <map>

#include <boost/pending/disjoint_sets.hpp>
#include <fmt/format.h>

#include "analyzers/heap/names.h"
#include "analyzers/loaders/labels.h"
#include "analyzers/model/loader_types.h"
#include "support/text.h"

namespace leakloop::loaders {
namespace {

using namespace heap;

constexpr size_t kNoIndex = SIZE_MAX;
constexpr size_t kSeveral = 3;

// Zero if the loader defined nothing.
size_t hash_of_classes(const Graph& graph, LoaderId loader) {
  size_t sum = 0;
  for (const ClassId id : graph.loader(loader).classes) {
    if (graph.classes()[id].has_class_file) sum += graph.classes()[id].name_hash;
  }
  return sum;
}

// How many loaders define a class, and one such class; by the hash of its name.
using Definitions = boost::unordered_flat_map<size_t, std::pair<size_t, ClassId>>;

Definitions count_definitions(const Graph& graph, std::span<const LoaderId> loaders) {
  Definitions definitions;
  for (const LoaderId loader : loaders) {
    for (const ClassId id : graph.loader(loader).classes) {
      const JavaClass& type = graph.classes()[id];
      if (type.has_class_file) ++definitions.try_emplace(type.name_hash, 0, id).first->second.first;
    }
  }
  return definitions;
}

struct Member {
  LoaderId id;
  std::string type;
  std::string label;
};

// Kin are loaders of one type with the same label, numbers aside, or with the same classes.
std::vector<std::vector<Member>> group_kin(const Graph& graph, const std::vector<Member>& members) {
  boost::disjoint_sets_with_storage<> sets(members.size());
  std::map<std::pair<std::string, std::string>, size_t> first_by_label;
  std::map<std::pair<std::string, size_t>, size_t> first_by_classes;
  for (size_t index = 0; index < members.size(); ++index) {
    const Member& member = members[index];
    const auto join = [&](auto& firsts, const auto& trait) {
      sets.union_set(index, firsts.try_emplace({member.type, trait}, index).first->second);
    };
    join(first_by_label, without_numbers(member.label));
    if (const size_t hash = hash_of_classes(graph, member.id)) join(first_by_classes, hash);
  }
  std::vector<std::vector<Member>> groups(members.size());
  for (size_t index = 0; index < members.size(); ++index) {
    groups[sets.find_set(index)].push_back(members[index]);
  }
  std::erase_if(groups, [](const auto& group) { return group.empty(); });
  return groups;
}

std::string common_label(const Graph& graph, const std::vector<Member>& group) {
  const auto all_share = [&](auto trait) {
    const auto first = trait(group.front());
    return std::ranges::all_of(group, [&](const Member& member) { return trait(member) == first; });
  };
  if (all_share([](const Member& member) { return member.label; })) return group.front().label;
  if (all_share([](const Member& member) { return without_numbers(member.label); })) {
    return without_numbers(group.front().label);
  }
  std::string lowest;
  for (const ClassId id : graph.loader(group.front().id).classes) {
    const std::string& name = graph.classes()[id].name;
    if (graph.classes()[id].has_class_file && (lowest.empty() || name < lowest)) lowest = name;
  }
  return lowest;
}

}  // namespace

Families::Families(const Graph& graph, bool pool_strays)
    : family_indexes_(graph.loaders().size(), kNoIndex), stale_(graph.loaders().size()) {
  std::vector<Member> members;
  for (uint32_t index = 0; index < graph.loaders().size(); ++index) {
    const NodeId node = graph.loaders()[index].node;
    if (node == kNull || !can_leak(graph.type_of(node).name)) continue;
    members.push_back(
        {LoaderId{index}, graph.type_of(node).name, label_of(graph, LoaderId{index})});
    stale_[index] = is_marked_stale(graph, LoaderId{index});
  }

  const std::vector<std::vector<Member>> groups = group_kin(graph, members);
  std::map<std::string, size_t> strays_by_type;
  for (const auto& group : groups) strays_by_type[group.front().type] += group.size() == 1 ? 1 : 0;

  std::map<std::string, LoaderFamily> by_name;
  for (const auto& group : groups) {
    const std::string& type = group.front().type;
    const bool pooled = pool_strays && group.size() == 1 && strays_by_type[type] >= 2 * kSeveral;
    const std::string label = pooled ? "various" : common_label(graph, group);
    const std::string name = label.empty() ? type : fmt::format("{} ({})", type, label);
    LoaderFamily& family = by_name.try_emplace(name, LoaderFamily{type, name, {}}).first->second;
    for (const Member& member : group) family.members.push_back(member.id);
  }
  for (auto& [name, family] : by_name) {
    for (const LoaderId member : family.members)
      family_indexes_[index_of(member)] = families_.size();
    families_.push_back(std::move(family));
  }
}

const LoaderFamily* Families::of(LoaderId loader) const {
  const size_t index = family_indexes_[index_of(loader)];
  return index == kNoIndex ? nullptr : &families_[index];
}

std::vector<DuplicateClass> duplicate_classes(const Graph& graph, std::span<const LoaderId> loaders,
                                              size_t most) {
  std::vector<std::pair<int, std::string_view>> ranked;
  for (const auto& [hash, definition] : count_definitions(graph, loaders)) {
    const auto [count, id] = definition;
    if (count > 1) ranked.emplace_back(-static_cast<int>(count), graph.classes()[id].name);
  }
  const auto shown = std::span(ranked).first(std::min(ranked.size(), most));
  std::ranges::partial_sort(ranked, ranked.begin() + std::ssize(shown));
  std::vector<DuplicateClass> duplicates;
  for (const auto& [negated_count, name] : shown)
    duplicates.push_back({std::string(name), -negated_count});
  return duplicates;
}

std::vector<LoaderId> with_duplicate_classes(const Graph& graph,
                                             std::span<const LoaderId> loaders) {
  std::vector<LoaderId> found;
  if (loaders.size() < kSeveral) return found;
  Definitions definitions = count_definitions(graph, loaders);
  const auto is_duplicate = [&](ClassId id) {
    return definitions[graph.classes()[id].name_hash].first >= kSeveral;
  };
  std::ranges::copy_if(loaders, std::back_inserter(found), [&](LoaderId loader) {
    return std::ranges::any_of(graph.loader(loader).classes, is_duplicate);
  });
  return found;
}

}  // namespace leakloop::loaders
