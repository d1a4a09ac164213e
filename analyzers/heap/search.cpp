#include "analyzers/heap/search.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "support/parallel.h"
#include "support/progress.h"

namespace leakloop::heap {
namespace {

constexpr size_t kPieceSize = 16384;

}  // namespace

Search::Search(const Graph& graph) : Search(graph, Bitmap(graph.node_limit())) {}

Search::Search(const Graph& graph, Bitmap passed)
    : graph_(graph),
      territory_(std::move(passed), graph.node_limit()),
      levels_{Level(graph.node_limit()), Level(graph.node_limit())},
      gated_(graph.loaders().size()) {
  claims_.emplace_back(territory_);
  territory_.reached.set(kNull);  // So that a missing referent needs no test of its own.
}

void Search::explore(std::span<const Edge> starts) {
  for (const Edge& edge : starts) {
    if (reached(edge.to)) continue;
    territory_.reached.set(edge.to);
    territory_.parents[edge.to] = edge.from == kNull ? edge.to : edge.from;
    levels_.front().add({&edge, 1});
  }
  run();
}

void Search::explore_around(std::span<const NodeId> avoided, std::span<const Edge> starts) {
  for (const NodeId node : avoided) territory_.reached.set(node);
  explore(starts);
  for (const NodeId node : avoided) territory_.reached.reset(node);
}

void Search::open(std::span<const LoaderId> loaders) {
  for (const LoaderId loader : loaders) {
    gated_[index_of(loader)] = 0;
    for (const NodeId node : parked_[loader]) levels_.front().add({{Edge{kNull, node}}});
    parked_.erase(loader);
  }
  run();
}

void Search::follow(Strength strength) {
  followed_.at(static_cast<size_t>(strength)) = true;
  std::vector<Edge> starts;
  for (const NodeId node : std::exchange(references_.at(static_cast<size_t>(strength)), {})) {
    starts.push_back({node, graph_.referent(node)});
  }
  std::ranges::sort(starts);
  explore(starts);
}

Bitmap Search::passed() const {
  Bitmap nodes = territory_.reached;
  nodes.reset(kNull);
  for (const NodeId node : parked_nodes()) nodes.reset(node);
  return nodes;
}

std::vector<NodeId> Search::parked_nodes() const {
  std::vector<NodeId> all;
  for (const auto& [loader, nodes] : parked_) all.insert(all.end(), nodes.begin(), nodes.end());
  return all;
}

void Search::run() {
  Level* level = &levels_.front();
  Level* next = &levels_.back();
  bool was_wide = false;
  for (level->seal(); level->size() > 0 && !is_at_its_goals(); std::swap(level, next)) {
    if (level->is_wide()) {
      expand_wide(*level, *next);
      was_wide = true;
    } else {
      Stops stops;
      expand(level->narrow(), claims_.front(), *next, stops);
      claims_.front().settle_all(*next);
      note(stops);
    }
    level->clear();
    next->seal();
    mark_reached(*next);
  }
  level->clear();
  // Wide levels fill the claims' buffers, and what follows the search needs that memory.
  if (was_wide) {
    claims_.clear();
    claims_.emplace_back(territory_);
  }
}

bool Search::is_at_its_goals() const {
  return !goals_.empty() && std::ranges::all_of(goals_, [&](NodeId goal) { return reached(goal); });
}

void Search::mark_reached(const Level& level) {
  if (level.is_wide()) {
    territory_.reached.add(level.wide());
  } else {
    for (const NodeId node : level.narrow()) territory_.reached.set(node);
  }
  const size_t before = std::exchange(reached_count_, reached_count_ + level.size());
  if (before / kPieceSize != reached_count_ / kPieceSize) {
    report_progress("searching", reached_count_, graph_.node_limit());
  }
}

void Search::expand_wide(const Level& level, Level& next) {
  const size_t limit = graph_.node_limit();
  const size_t threads = std::min<size_t>(thread_count(), piece_count(limit, kPieceSize));
  while (claims_.size() < threads) claims_.emplace_back(territory_);
  std::vector<Stops> stops(threads);
  std::atomic<size_t> taken = 0;
  parallel_for(threads, [&](size_t thread) {
    std::vector<NodeId> nodes;
    for (size_t begin = 0; (begin = taken.fetch_add(kPieceSize)) < limit; nodes.clear()) {
      const size_t end = std::min(begin + kPieceSize, limit);
      level.wide().for_each(begin, end, [&](NodeId node) { nodes.push_back(node); });
      expand(nodes, claims_[thread], next, stops[thread]);
    }
    claims_[thread].settle_all(next);
  });
  for (const Stops& each : stops) note(each);
}

// Runs on several threads at once.
void Search::expand(std::span<const NodeId> nodes, Claims& claims, Level& next,
                    Stops& stops) const {
  const bool can_look_ahead = nodes.size() > Graph::kLookAhead;
  for (size_t index = 0; index < nodes.size(); ++index) {
    graph_.prefetch_ahead(nodes, index);
    const NodeId node = nodes[index];
    if (is_gated(graph_.owner(node))) {
      stops.parked.push_back(node);
      continue;
    }
    const NodeId own_class = graph_.shape_of(node).class_object;
    graph_.for_each_strong(node, [&](NodeId target) {
      if (target == kNull || (target == own_class && reached(target))) return;
      if (!can_look_ahead) graph_.prefetch_soon(target);  // As along a linked list.
      claims.add({node, target}, next);
    });
    const NodeId referent = graph_.referent(node);
    if (referent == kNull) continue;
    if (followed_[static_cast<size_t>(graph_.shape_of(node).referent_strength)]) {
      claims.add({node, referent}, next);
    } else {
      stops.references.push_back(node);
    }
  }
}

void Search::note(const Stops& stops) {
  for (const NodeId node : stops.parked) parked_[graph_.owner(node)].push_back(node);
  for (const NodeId node : stops.references) {
    references_.at(static_cast<size_t>(graph_.shape_of(node).referent_strength)).push_back(node);
  }
}

Bitmap all_nodes(const Graph& graph) {
  Bitmap nodes(graph.node_limit());
  nodes.set_range(kNull + 1, graph.node_limit());
  return nodes;
}

}  // namespace leakloop::heap
