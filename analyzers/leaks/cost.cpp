#include "analyzers/leaks/cost.h"

#include <algorithm>
#include <mutex>

#include "analyzers/heap/flood.h"
#include "analyzers/heap/objects.h"
#include "support/parallel.h"

namespace leakloop::leaks {
namespace {

using namespace heap;

void count_freed(const Graph& graph, const Families& families, const Bitmap& freed,
                 std::span<const Dependents> dependents, Family& family) {
  constexpr size_t kPieceSize = 65536;
  std::mutex mutex;
  parallel_for_pieces(graph.node_limit(), kPieceSize, [&](size_t, size_t begin, size_t end) {
    Family part;
    freed.for_each(begin, end, [&](NodeId node) {
      const Kind kind = graph.shape_of(node).kind;
      part.freed_bytes += static_cast<int64_t>(graph.shallow_size(node));
      if (kind == Kind::kLoader && families.of(graph.owner(node)) != nullptr) ++part.freed_loaders;
      if (kind != Kind::kClassObject) return;
      const Kind defined = graph.shape(graph.class_at(node)).kind;
      if (defined != Kind::kObjectArray && defined != Kind::kPrimitiveArray) ++part.freed_classes;
    });
    const std::scoped_lock lock(mutex);
    family.freed_bytes += part.freed_bytes;
    family.freed_loaders += part.freed_loaders;
    family.freed_classes += part.freed_classes;
  });
  for (const Dependents& each : dependents)
    family.freed_bytes += freed.test(each.owner) ? each.bytes : 0;
}

}  // namespace

Removal removal_for(const Graph& graph, const Attribution& attribution) {
  const Diagnosis& diagnosis = *attribution.diagnosis;
  const NodeId loader = graph.loader(diagnosis.loader).node;
  if (attribution.is_threads_own()) return {{kNull, diagnosis.thread}, true, loader};
  const std::vector<Hop>& hops = diagnosis.trail.hops;
  size_t last = diagnosis.suspect_hop;
  if (last == hops.size()) return {{kNull, diagnosis.trail.origin.node}, false, loader};
  while (last + 1 < hops.size() && hops[last + 1].link->is_in_container()) ++last;
  return {hops[last].edge, false, loader};
}

std::vector<Dependents> find_dependents(const Graph& graph, const Search& search,
                                        Severance severance, const Reach& reach,
                                        std::vector<Removal> removals) {
  const ClassId entry_class = graph.classes().first_named("java.util.WeakHashMap$Entry");
  for (const NodeId entry : search.unfollowed(Strength::kWeak)) {
    if (graph.class_of(entry) != entry_class || !reach.outside.test(entry)) continue;
    const NodeId key = graph.referent(entry);
    if (reach.outside.test(key) || !reach.strong.test(key)) continue;
    removals.push_back({{entry, follow_fields(graph, entry, "value")}, false, key});
  }
  boost::unordered_flat_map<NodeId, NodeId> owners;  // By the node that is taken away.
  for (const Removal& removal : removals) {
    if (removal.ends_thread) severance.remove(removal.edge.to);
    severance.cut(removal.edge);
    owners.try_emplace(removal.edge.to, removal.owner);
  }
  const std::vector<Severance::Branch> branches = severance.settle().branches;

  std::vector<Dependents> found(branches.size());
  parallel_for(branches.size(), [&](size_t index) {
    const Severance::Branch& branch = branches[index];
    int64_t bytes = 0;
    for (size_t place = 0; place < branch.size(); ++place) {
      graph.prefetch_ahead(branch, place);
      if (severance.is_lost(branch[place]))
        bytes += static_cast<int64_t>(graph.shallow_size(branch[place]));
    }
    found[index] = {owners.at(branch.front()), bytes};
  });
  return found;
}

// Each family takes a flood. They go from the largest to the smallest, and each starts from what
// is reached without entering it or a smaller one, so that a large world is not flooded again and
// again.
void measure_freed(const Graph& graph, const Families& families, const Reach& reach,
                   std::span<const std::vector<LoaderId>> old_loaders, std::span<Family> found) {
  std::vector<std::pair<size_t, size_t>> by_size;
  for (size_t index = 0; index < old_loaders.size(); ++index) {
    size_t classes = 0;
    for (const LoaderId loader : old_loaders[index]) classes += graph.loader(loader).classes.size();
    if (!old_loaders[index].empty()) by_size.emplace_back(classes, index);
  }
  std::ranges::sort(by_size);
  Flood start(graph, reach.outside, reach.entries);
  while (!by_size.empty()) {
    const size_t index = by_size.back().second;
    by_size.pop_back();
    Flood cut = start;
    cut.spread(old_loaders[index]);
    count_freed(graph, families, reach.strong.without(cut.passed()), reach.dependents,
                found[index]);
    if (by_size.empty()) break;
    std::vector<LoaderId> of_smaller_families;
    for (const auto& [classes, smaller] : by_size)
      std::ranges::copy(old_loaders[smaller], std::back_inserter(of_smaller_families));
    start.spread(of_smaller_families);
  }
}

}  // namespace leakloop::leaks
