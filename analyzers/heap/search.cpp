#include "analyzers/heap/search.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "analyzers/support/parallel.h"
#include "analyzers/support/progress.h"

namespace leakloop::heap {
namespace {

constexpr size_t kNodesPerTask = 8192;
constexpr size_t kLookAhead = 16;

}  // namespace

Search::Search(const Graph& graph) : Search(graph, Bitmap(graph.node_limit())) {}

Search::Search(const Graph& graph, Bitmap passed)
    : graph_(graph),
      reached_(std::move(passed)),
      parents_(graph.node_limit()),
      gated_(graph.loaders().size()) {
  reached_.set(kNull);  // So that null slots need no test of their own.
}

void Search::explore(std::span<const Edge> starts) {
  std::vector<NodeId> level;
  for (const Edge& edge : starts) {
    if (reached(edge.to)) continue;
    reached_.set(edge.to);
    parents_[edge.to] = edge.from == kNull ? edge.to : edge.from;
    level.push_back(edge.to);
  }
  run(std::move(level));
}

void Search::open(std::span<const LoaderId> loaders) {
  std::vector<NodeId> level;
  for (const LoaderId loader : loaders) {
    gated_[index_of(loader)] = 0;
    if (const auto entry = parked_.extract(loader)) {
      level.insert(level.end(), entry.mapped().begin(), entry.mapped().end());
    }
  }
  run(std::move(level));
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
  Bitmap nodes = reached_;
  nodes.reset(kNull);
  for (const auto& [loader, parked] : parked_) {
    for (const NodeId node : parked) nodes.reset(node);
  }
  return nodes;
}

void Search::run(std::vector<NodeId> level) {
  Harvest only;  // Reused, since a linked list has millions of levels.
  while (!level.empty()) {
    if (level.size() <= kNodesPerTask) {
      expand(level, only);
      level.clear();
      collect(only, level);
      continue;
    }
    std::vector<Harvest> harvests(piece_count(level.size(), kNodesPerTask));
    parallel_for_pieces(level.size(), kNodesPerTask, [&](size_t piece, size_t begin, size_t end) {
      expand(std::span(level).subspan(begin, end - begin), harvests[piece]);
    });
    size_t next_size = 0;
    for (const Harvest& harvest : harvests) next_size += harvest.next.size();
    level = std::vector<NodeId>();
    level.reserve(next_size);
    for (Harvest& harvest : harvests) {
      collect(harvest, level);
      harvest = {};
    }
    report_progress("searching", reached_count_, graph_.node_limit());
  }
}

// Runs on several threads at once. Nodes count as reached only once their level is complete, so
// each claim on a node is seen, and the lowest parent wins.
void Search::expand(std::span<const NodeId> nodes, Harvest& harvest) {
  std::array<Edge, kLookAhead> claims;  // Made a while after their memory was asked for.
  size_t claim_count = 0;
  for (size_t index = 0; index < nodes.size(); ++index) {
    if (index + 2 * kLookAhead < nodes.size()) graph_.prefetch_start(nodes[index + 2 * kLookAhead]);
    if (index + kLookAhead < nodes.size()) graph_.prefetch_row(nodes[index + kLookAhead]);
    const NodeId node = nodes[index];
    if (is_gated(graph_.owner(node))) {
      harvest.parked.push_back(node);
      continue;
    }
    const auto visit = [&](NodeId target) {
      if (reached(target)) return;
      parents_.prefetch(target);
      Edge& oldest = claims[claim_count % kLookAhead];
      if (claim_count++ >= kLookAhead) claim(oldest, harvest);
      oldest = {node, target};
    };
    graph_.for_each_strong(node, visit);
    if (const NodeId referent = graph_.referent(node); !reached(referent)) {
      if (followed_[static_cast<size_t>(graph_.shape_of(node).referent_strength)]) {
        visit(referent);
      } else {
        harvest.references.push_back(node);
      }
    }
  }
  for (size_t index = 0; index < std::min(claim_count, kLookAhead); ++index) {
    claim(claims[index], harvest);
  }
}

inline void Search::claim(Edge edge, Harvest& harvest) {
  const std::atomic_ref parent(parents_[edge.to]);
  NodeId seen = parent.load(std::memory_order_relaxed);
  while (seen == kNull || edge.from < seen) {
    if (parent.compare_exchange_weak(seen, edge.from, std::memory_order_relaxed)) {
      if (seen == kNull) harvest.next.push_back(edge.to);
      return;
    }
  }
}

void Search::collect(Harvest& harvest, std::vector<NodeId>& level) {
  for (const NodeId node : harvest.next) reached_.set(node);
  reached_count_ += harvest.next.size();
  level.insert(level.end(), harvest.next.begin(), harvest.next.end());
  for (const NodeId node : harvest.parked) parked_[graph_.owner(node)].push_back(node);
  for (const NodeId node : harvest.references) {
    references_.at(static_cast<size_t>(graph_.shape_of(node).referent_strength)).push_back(node);
  }
  harvest.next.clear();
  harvest.parked.clear();
  harvest.references.clear();
}

std::vector<Edge> edges_between(const Graph& graph, const Bitmap& sources, const Bitmap& targets) {
  constexpr size_t kPieceSize = 65536;
  std::vector<std::vector<Edge>> pieces(piece_count(graph.node_limit(), kPieceSize));
  parallel_for_pieces(graph.node_limit(), kPieceSize, [&](size_t piece, size_t begin, size_t end) {
    sources.for_each(begin, end, [&](NodeId node) {
      graph.for_each_strong(node, [&](NodeId target) {
        if (targets.test(target)) pieces[piece].push_back({node, target});
      });
    });
  });
  std::vector<Edge> edges;
  for (const std::vector<Edge>& piece : pieces)
    edges.insert(edges.end(), piece.begin(), piece.end());
  return edges;
}

Bitmap all_nodes(const Graph& graph) {
  Bitmap nodes(graph.node_limit());
  for (size_t node = 1; node < graph.node_limit(); ++node) nodes.set(node);
  return nodes;
}

}  // namespace leakloop::heap
