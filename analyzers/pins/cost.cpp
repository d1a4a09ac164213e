#include "analyzers/pins/cost.h"

#include <algorithm>

#include "analyzers/heap/objects.h"
#include "support/parallel.h"

namespace leakloop::pins {
using namespace heap;

Removal removal_for(const Leftovers& leftovers, const Attribution& attribution) {
  const Diagnosis& diagnosis = *attribution.diagnosis;
  const NodeId head = leftovers.head_of(diagnosis.leftover);
  if (attribution.is_threads_own()) return {{kNull, diagnosis.thread}, true, head};
  const std::vector<Hop>& hops = diagnosis.trail.hops;
  size_t last = diagnosis.suspect_hop;
  if (last == hops.size()) return {{kNull, diagnosis.trail.origin.node}, false, head};
  while (last + 1 < hops.size() && hops[last + 1].link->is_in_container()) ++last;
  return {hops[last].edge, false, head};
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

}  // namespace leakloop::pins
