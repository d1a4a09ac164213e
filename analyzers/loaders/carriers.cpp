#include "analyzers/loaders/carriers.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "analyzers/heap/edges_between.h"
#include "analyzers/heap/objects.h"
#include "analyzers/loaders/worlds.h"

namespace leakloop::loaders {
namespace {

using namespace heap;
using namespace pins;

// A child refers to thousands of its parent's classes, and a few of them tell who the child is.
constexpr size_t kMostEntriesLookedAt = 64;

}  // namespace

Carriers::Carriers(const Graph& graph, const Roots& roots, const Families& families,
                   const Search& search)
    : graph_(graph),
      roots_(roots),
      families_(families),
      search_(search),
      rounds_(graph.loaders().size()) {}

// kNull if the node's path goes through no gated world.
NodeId Carriers::last_node_in_a_world(NodeId node) const {
  while (node != kNull && !is_gated(graph_.owner(node))) node = search_.parent(node);
  return node;
}

// A host may make a parent and its child of one kind for each generation. But where each loader is
// the child of the one before, that chain is the fault.
bool Carriers::are_generations(LoaderId holder, LoaderId loader) const {
  const auto parent_of = [&](LoaderId child) {
    const NodeId parent = follow_fields(graph_, graph_.loader(child).node, "parent");
    return parent == kNull ? kBootLoader : graph_.owner(parent);
  };
  return families_.of(holder) == families_.of(loader) &&
         (parent_of(holder) != loader || families_.of(parent_of(loader)) == families_.of(loader));
}

// A generation that keeps its predecessor is a fault of its own. So is a field of a live thread,
// even if the thread's class is an old loader's.
bool Carriers::is_pin_by_itself(NodeId holder, LoaderId loader) const {
  return holder == kNull || roots_.thread_at(holder) != nullptr ||
         are_generations(graph_.owner(holder), loader);
}

void Carriers::add(LoaderId loader, std::span<const NodeId> parked, int round) {
  std::vector<NodeId> nodes(parked.begin(), parked.end());
  // The loader itself comes first, since its entry is the plainest.
  std::ranges::sort(
      nodes, {}, [&](NodeId node) { return std::pair(node != graph_.loader(loader).node, node); });
  nodes.resize(std::min(nodes.size(), kMostEntriesLookedAt));
  std::map<LoaderId, Edge> by_carrier;
  bool is_pinned = false;
  for (const NodeId node : nodes) {
    const NodeId holder = last_node_in_a_world(search_.parent(node));
    is_pinned = is_pinned || is_pin_by_itself(holder, loader);
    if (!is_pinned) by_carrier.try_emplace(graph_.owner(holder), search_.parent(node), node);
  }
  if (is_pinned) {
    pinned_.insert(pinned_.end(), parked.begin(), parked.end());
  } else {
    for (const auto& [carrier, edge] : by_carrier) carrying_.push_back(edge);
  }
  rounds_[index_of(loader)] = round;
}

// The search stops only at the first way into a world. But a loader counts for every pin that holds
// it, so a generation that keeps another must be seen to, even if something else got there first.
void Carriers::add_edges_between_kin(const Bitmap& worlds, std::vector<Edge>& edges) const {
  // Remembering them keeps the work linear along a long list.
  boost::unordered_flat_map<NodeId, LoaderId> known_holders;
  const auto holder_of = [&](NodeId node) {
    std::vector<NodeId> passed;
    for (; node != kNull && !is_gated(graph_.owner(node)) && !known_holders.contains(node);
         node = search_.parent(node))
      passed.push_back(node);
    LoaderId holder = node == kNull ? kBootLoader : graph_.owner(node);
    if (const auto known = known_holders.find(node); known != known_holders.end())
      holder = known->second;
    for (const NodeId each : passed) known_holders.emplace(each, holder);
    return holder;
  };
  worlds.for_each([&](NodeId node) {
    graph_.for_each_strong(node, [&](NodeId target) {
      const LoaderId loader = target == kNull ? kBootLoader : graph_.owner(target);
      if (!is_gated(loader) || loader == graph_.owner(node)) return;
      const LoaderId holder = holder_of(node);
      if (holder != loader && are_generations(holder, loader)) edges.push_back({node, target});
    });
  });
}

// The search has kept one edge to each node, but each edge of a pin counts. Looking at all of them
// takes time, so it is done only where some generation is known to keep another.
std::vector<Edge> Carriers::entries(const Bitmap& worlds, std::span<const Diagnosis> direct) const {
  std::vector<Edge> edges = carrying_;
  const auto is_from_kin = [&](const Diagnosis& each) {
    const std::vector<Hop>& hops = each.trail.hops;
    return each.first_telling_hop < hops.size() &&
           families_.of(graph_.owner(hops[each.first_telling_hop].edge.from)) ==
               families_.of(loader_of(each));
  };
  if (!pinned_.empty() || std::ranges::any_of(direct, is_from_kin))
    add_edges_between_kin(worlds, edges);
  if (pinned_.empty()) return edges;
  Bitmap targets(graph_.node_limit());
  for (const NodeId node : pinned_) targets.set(node);
  for (const Edge edge : edges_between(graph_, worlds, targets)) {
    const NodeId holder = last_node_in_a_world(edge.from);
    const LoaderId loader = graph_.owner(edge.to);
    const bool comes_earlier =
        holder == kNull || rounds_[index_of(graph_.owner(holder))] < rounds_[index_of(loader)];
    const bool is_from_elsewhere =
        holder == kNull || families_.of(graph_.owner(holder)) != families_.of(loader);
    if (comes_earlier && is_from_elsewhere && is_pin_by_itself(holder, loader))
      edges.push_back(edge);
  }
  return edges;
}

// The boot loader if the loader is not carried.
LoaderId Carriers::carrier_of(const Diagnosis& diagnosis) const {
  if (diagnosis.trail.hops.empty()) return kBootLoader;
  const NodeId holder = last_node_in_a_world(diagnosis.trail.hops.back().edge.from);
  return is_pin_by_itself(holder, loader_of(diagnosis)) ? kBootLoader : graph_.owner(holder);
}

std::vector<const Diagnosis*> Carriers::select_carried(std::span<const Diagnosis> diagnoses) const {
  constexpr size_t kSeveral = 3;
  std::map<const LoaderFamily*, std::pair<std::set<LoaderId>, std::set<LoaderId>>> by_family;
  std::vector<const Diagnosis*> carried;
  for (const Diagnosis& each : diagnoses) {
    const LoaderId carrier = carrier_of(each);
    if (carrier == kBootLoader) continue;
    auto& [loaders, carriers] = by_family[families_.of(loader_of(each))];
    loaders.insert(loader_of(each));
    carriers.insert(carrier);
    carried.push_back(&each);
  }
  std::erase_if(carried, [&](const Diagnosis* each) {
    const auto& [loaders, carriers] = by_family.at(families_.of(loader_of(*each)));
    return carriers.size() == 1 && loaders.size() >= kSeveral;
  });
  return carried;
}

void Carriers::attribute(std::span<const Diagnosis* const> carried,
                         std::vector<Attribution>& attributions) const {
  // A carrier with several findings hands on the one that holds most loaders.
  std::map<std::string_view, std::set<LoaderId>> held;
  for (const Attribution& each : attributions)
    held[each.finding].insert(loader_of(*each.diagnosis));
  struct Inheritance {
    size_t loaders = 0;
    std::string finding;
    std::string route;
  };
  std::map<LoaderId, Inheritance> inheritances;
  for (const Attribution& each : attributions) {
    Inheritance& best = inheritances[loader_of(*each.diagnosis)];
    const size_t loaders = held.at(each.finding).size();
    if (std::tie(loaders, best.finding, best.route) >
        std::tie(best.loaders, each.finding, each.route))
      best = {loaders, each.finding, each.route};
  }

  std::vector<const Diagnosis*> in_order(carried.begin(), carried.end());
  std::ranges::stable_sort(
      in_order, {}, [&](const Diagnosis* each) { return rounds_[index_of(loader_of(*each))]; });
  for (const Diagnosis* diagnosis : in_order) {
    Attribution& attribution = attributions.emplace_back(attribute_plainly(graph_, *diagnosis));
    Inheritance inheritance{0, attribution.finding, attribution.route};
    if (const auto carrier = inheritances.find(carrier_of(*diagnosis));
        carrier != inheritances.end()) {
      inheritance = carrier->second;
      attribution.finding = inheritance.finding;
      attribution.route = "carried by " + inheritance.route;
      attribution.is_carried = true;
    }
    inheritances.try_emplace(loader_of(*diagnosis), std::move(inheritance));
  }
}

}  // namespace leakloop::loaders
