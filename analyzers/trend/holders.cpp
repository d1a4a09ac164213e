#include "analyzers/trend/holders.h"

#include <algorithm>
#include <map>

#include "analyzers/heap/census.h"
#include "analyzers/heap/dominators.h"
#include "analyzers/heap/names.h"
#include "analyzers/pins/trail.h"

namespace leakloop::trend {
namespace {

using namespace heap;

constexpr std::string_view kArrow = " -> ";

// Names the paths of a graph.
class Paths {
 public:
  explicit Paths(const Graph& graph)
      : graph_(graph),
        roots_(graph),
        search_(graph),
        trails_(graph, roots_, search_, [](NodeId) { return true; }) {
    roots_.explore(search_);
  }

  const Roots& roots() const { return roots_; }
  bool reaches(NodeId node) const { return search_.reached(node); }

  // Empty for a root. What follows the application's last field is the inside of a collection,
  // and how far along a list the node lies is of no interest.
  std::string name_of(NodeId node) {
    pins::Trail trail = trails_.trail_to(node);
    std::erase_if(trail.hops, [&](const pins::Hop& hop) {
      return graph_.class_of(hop.edge.from) == graph_.class_of(hop.edge.to) &&
             graph_.class_at(hop.edge.from) == kNoClass;
    });
    const auto is_own = [](const pins::Hop& hop) {
      return hop.link->rank >= pins::Link::Rank::kContainer;
    };
    const auto last_own = std::find_if(trail.hops.rbegin(), trail.hops.rend(), is_own);
    if (last_own != trail.hops.rend()) trail.hops.erase(last_own.base(), trail.hops.end());
    std::string name;
    for (const pins::Hop& hop : trail.hops) {
      if (hop.link->rank != pins::Link::Rank::kInternal) name.append(kArrow).append(hop.link->name);
    }
    const bool is_static = trail.origin.kind == Origin::Kind::kClass;
    const std::string root = roots_.describe(trail.origin);
    return name.empty() ? name : (is_static ? root : heap::without_numbers(root)) + name;
  }

 private:
  const Graph& graph_;
  Roots roots_;
  Search search_;
  pins::TrailFinder trails_;
};

}  // namespace

std::vector<Amount> measure_holders(const Graph& graph, Readings& holders) {
  Paths paths(graph);
  const DominatorTree tree(graph, paths.roots().nodes());
  const uint64_t least = std::max<uint64_t>(tree.retained(0) / 5000, 1024);
  std::vector<Amount> amounts;
  std::map<uint32_t, DominatorTree::Place> counted_until;
  std::vector<DominatorTree::Place> above{0};
  for (DominatorTree::Place place = 1; place < tree.end(0);) {
    const NodeId node = tree.node(place);
    while (tree.end(above.back()) <= place) above.pop_back();
    // All of a linked list belongs to the path of its head.
    const bool is_link = graph.shape_of(node).kind == Kind::kInstance && above.back() != 0 &&
                         graph.class_of(tree.node(above.back())) == graph.class_of(node);
    if (tree.retained(place) < least || is_link) {
      place = tree.end(place);
      continue;
    }
    if (const std::string name = paths.name_of(node); !name.empty()) {
      const uint32_t id = holders.id_of(name);
      const auto bytes = static_cast<int64_t>(tree.retained(place));
      if (place >= counted_until[id]) amounts.push_back({id, bytes / 1024, bytes});
      counted_until[id] = std::max(counted_until[id], tree.end(place));
    }
    above.push_back(place++);
  }
  return amounts;
}

std::vector<Growth> find_growing_holders(const Readings& holders) {
  std::vector<Growth> all = find_growth(holders);
  std::erase_if(all, [](const Growth& growth) { return !growth.is_significant; });
  std::vector<Growth> innermost;
  std::ranges::copy_if(all, std::back_inserter(innermost), [&](const Growth& outer) {
    return std::ranges::none_of(all, [&](const Growth& inner) {
      return inner.name.starts_with(outer.name + std::string(kArrow)) &&
             inner.bytes_slope > 0.8 * outer.bytes_slope;
    });
  });
  std::ranges::stable_sort(innermost, std::greater(), &Growth::bytes_slope);
  return innermost;
}

std::string usual_holder(const Graph& graph, const std::string& class_name) {
  constexpr size_t kMostTraced = 2000;
  Paths paths(graph);
  std::vector<NodeId> instances = instances_of(graph, [&](const std::string& name) {
    return heap::without_generated_numbers(name) == class_name;
  });
  std::erase_if(instances, [&](NodeId node) { return !paths.reaches(node); });
  // By bytes, since a few large arrays can hide among many small ones of the same class.
  std::map<std::string, uint64_t> sizes;
  for (size_t index = 0; index < instances.size(); index += instances.size() / kMostTraced + 1) {
    sizes[paths.name_of(instances[index])] += graph.shallow_size(instances[index]);
  }
  const auto by_size = [](const auto& entry) { return entry.second; };
  return sizes.empty() ? "" : std::ranges::max_element(sizes, {}, by_size)->first;
}

}  // namespace leakloop::trend
