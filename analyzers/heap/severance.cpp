#include "analyzers/heap/severance.h"

#include <utility>

#include "analyzers/heap/edges_between.h"

namespace leakloop::heap {

Severance::Severance(const Graph& graph, const Roots& roots, Search& search, const Bitmap& region)
    : graph_(graph), roots_(roots), search_(search), region_(region), lost_(graph.node_limit()) {}

void Severance::cut(Edge edge) {
  cut_edges_.insert(edge);
  if (region_.test(edge.to) && search_.parent(edge.to) == edge.from) lose(edge.to);
}

void Severance::remove(NodeId node) {
  if (!region_.test(node)) return;
  removed_.insert(node);
  lose(node);
}

void Severance::lose(NodeId top) {
  for_each_below(top, [&](NodeId node) {
    if (lost_.test(node)) return false;
    lost_.set(node);
    if (new_losses_.empty()) new_losses_ = Bitmap(graph_.node_limit());
    new_losses_.set(node);
    return true;
  });
}

bool Severance::has_ended(const Origin& origin) const {
  return origin.thread != nullptr && removed_.contains(origin.thread->node);
}

std::vector<NodeId> Severance::settle() {
  std::vector<NodeId> saved;
  const Bitmap new_losses = std::exchange(new_losses_, {});
  if (new_losses.empty()) return saved;
  const auto offer = [&](Edge edge) {
    if (!lost_.test(edge.to) || removed_.contains(edge.to) || is_cut(edge)) return;
    lost_.reset(edge.to);
    search_.reroute(edge);
    saved.push_back(edge.to);
  };
  size_t done = 0;
  const auto spread = [&] {
    for (; done < saved.size(); ++done) {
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
