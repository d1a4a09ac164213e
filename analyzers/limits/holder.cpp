#include "analyzers/limits/holder.h"

#include <algorithm>
#include <ranges>

#include "analyzers/heap/objects.h"
#include "analyzers/heap/roots.h"

namespace leakloop::limits {
namespace {

using namespace heap;

struct Crossing {
  const Path* path = nullptr;
  std::vector<Passage> passages;

  NodeId head_of(const Passage& passage) const { return path->steps[passage.begin].edge.from; }

  const Passage* through(NodeId head) const {
    const auto found = std::ranges::find(passages, head, [&](auto& each) { return head_of(each); });
    return found == passages.end() ? nullptr : &*found;
  }
};

// `last` is the step by which a path leaves a map or a set.
NodeId key_at(const Graph& graph, const Step& last) {
  if (!is_array(graph, last.edge.from)) return follow_fields(graph, last.edge.from, "key");
  // An IdentityHashMap has each key just before its value.
  const std::span<const NodeId> table = graph.slots(last.edge.from);
  const auto slot = static_cast<size_t>(std::ranges::find(table, last.edge.to) - table.begin());
  return slot < table.size() ? table[slot - slot % 2] : kNull;
}

// Guava puts a reference between its node and the value.
Holder::Entry entry_at(const Graph& graph, std::span<const Step> steps) {
  const Step& last = steps.back();
  const bool is_indirect = steps.size() > 1 && steps[steps.size() - 2].field == "valueReference";
  return {steps[steps.size() - (is_indirect ? 2 : 1)].edge.from, key_at(graph, last), last.edge.to};
}

bool is_part_of_end(const Graph& graph, NodeId key, const Path& path) {
  const NodeId end = path.steps.back().edge.to;
  return key != kNull && (key == end || (graph.owner(key) == graph.owner(end) &&
                                         !is_permanent(graph, graph.owner(end))));
}

void describe_entries(const Graph& graph, std::span<const Crossing> crossings, Holder& holder) {
  Sharing sharing;
  std::set<NodeId> values;
  std::set<uint32_t> all;
  std::set<uint32_t> held_plainly;
  std::set<uint32_t> held_by_key;
  std::set<std::pair<ClassId, std::string_view>> fields;
  for (const Crossing& crossing : crossings) {
    const Path& path = *crossing.path;
    const Passage* passage = crossing.through(holder.head());
    const Step& last = path.steps[passage->end - 1];
    sharing.add(last.edge.to, path);
    holder.entry_classes.insert(graph.class_of(last.edge.to));
    if (values.insert(last.edge.to).second)
      holder.entries.push_back(entry_at(graph, std::span(path.steps).first(passage->end)));
    all.insert(path.held);
    if (passage == &crossing.passages.back()) held_plainly.insert(path.held);
    if (is_part_of_end(graph, key_at(graph, last), path)) held_by_key.insert(path.held);
    for (const Step& step : std::span(path.steps).subspan(passage->end)) {
      if (fields.emplace(step.declarer, step.field).second) holder.beyond.push_back(step);
    }
  }
  holder.has_shared_entries = sharing.is_shared();
  holder.has_inner_collections = held_plainly != all;
  holder.is_keyed_by_held = held_by_key == all;
}

}  // namespace

void Sharing::add(NodeId entry, const Path& path) {
  is_shared_ =
      held_.try_emplace({entry, path.family}, path.held).first->second != path.held || is_shared_;
}

std::optional<Holder> find_holder(const Graph& graph, Collections& collections,
                                  const Question& question) {
  std::vector<Crossing> crossings;
  crossings.reserve(question.paths.size());
  for (const Path& path : question.paths)
    crossings.push_back({&path, collections.passages_of(path)});
  if (crossings.empty()) return std::nullopt;
  const Crossing& shortest =
      *std::ranges::min_element(crossings, {}, [](auto& each) { return each.passages.size(); });
  // A single thing may be held by a holder of which each later thing gets its own.
  if (question.most_of_a_family < 2 &&
      (shortest.passages.size() != 1 || !shortest.path->starts_firmly)) {
    return std::nullopt;
  }

  for (const Passage& passage : std::views::reverse(shortest.passages)) {
    const NodeId head = shortest.head_of(passage);
    if (!std::ranges::all_of(crossings, [&](auto& each) { return each.through(head) != nullptr; }))
      continue;
    const std::span<const Step> steps = shortest.path->steps;
    const std::span<const Step> approach = steps.first(passage.begin);
    Holder holder{.objects = {head},
                  .approach = {approach.begin(), approach.end()},
                  .starts_firmly = shortest.path->starts_firmly,
                  .is_in_collection = &passage != &shortest.passages.front()};
    for (size_t index = passage.begin + 1; index < passage.end; ++index) {
      if (collections.is_whole(steps[index].edge.from))
        holder.objects.push_back(steps[index].edge.from);
    }
    describe_entries(graph, crossings, holder);
    return holder;
  }
  return std::nullopt;
}

}  // namespace leakloop::limits
