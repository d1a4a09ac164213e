#include "analyzers/heap/severance.h"

#include <utility>

#include "analyzers/heap/edges_between.h"
#include "support/parallel.h"

namespace leakloop::heap {

Severance::Severance(const Graph& graph, const Roots& roots, Search& search, const Bitmap& region)
    : graph_(graph), roots_(roots), search_(search), region_(region), lost_(graph.node_limit()) {}

void Severance::cut(Edge edge) {
  cut_edges_.emplace(edge.from, edge.to);
  if (region_.test(edge.to) && search_.parent(edge.to) == edge.from) tops_.push_back(edge.to);
}

void Severance::remove(NodeId node) {
  if (!region_.test(node)) return;
  removed_.insert(node);
  tops_.push_back(node);
}

Severance::Outcome Severance::settle() {
  const Bitmap old_losses = lost_;
  std::vector<Branch> branches = lose_branches();
  if (branches.empty()) return {};
  return {std::move(branches), save(lost_.without(old_losses))};
}

// All tops are marked first, so that no branch runs into another, and each is a task of its own.
std::vector<Severance::Branch> Severance::lose_branches() {
  std::vector<NodeId> tops;
  for (const NodeId top : std::exchange(tops_, {})) {
    if (lost_.set_if_first(top)) tops.push_back(top);
  }
  std::vector<Branch> branches(tops.size());
  parallel_for(tops.size(), [&](size_t index) { branches[index] = lose_below(tops[index]); });
  return branches;
}

Severance::Branch Severance::lose_below(NodeId top) {
  Branch branch{top};
  for (size_t index = 0; index < branch.size(); ++index) {
    graph_.prefetch_ahead(branch, index);
    const NodeId node = branch[index];
    graph_.for_each_strong(node, [&](NodeId target) {
      if (search_.parent(target) == node && region_.test(target) && lost_.set_if_first(target))
        branch.push_back(target);
    });
  }
  return branch;
}

bool Severance::has_ended(const Origin& origin) const {
  return origin.thread != nullptr && removed_.contains(origin.thread->node);
}

std::vector<NodeId> Severance::save(const Bitmap& new_losses) {
  std::vector<NodeId> saved;
  const auto offer = [&](Edge edge) {
    if (!lost_.test(edge.to) || removed_.contains(edge.to) || is_cut(edge)) return;
    lost_.reset(edge.to);
    search_.reroute(edge);
    saved.push_back(edge.to);
  };
  size_t done = 0;
  const auto spread = [&] {
    for (; done < saved.size(); ++done) {
      graph_.prefetch_ahead(saved, done);
      const NodeId node = saved[done];
      graph_.for_each_strong(node, [&](NodeId target) { offer({node, target}); });
    }
  };
  // A path over fields says more than one from a stack, so the roots come second.
  for (const Edge edge : edges_between(graph_, region_.without(lost_), new_losses)) offer(edge);
  spread();
  for (const Origin& origin : roots_.all()) {
    if (!has_ended(origin)) offer({kNull, origin.node});
  }
  spread();
  return saved;
}

}  // namespace leakloop::heap
