#include "analyzers/flow/flow_graph.h"

#include <utility>

#include "analyzers/flow/hoisting.h"
#include "analyzers/flow/semi_nca.h"
#include "analyzers/support/progress.h"

namespace leakloop::flow {

FlatArray<Subtree> place_subtrees(const FlatArray<Number>& parents) {
  // An `end` first counts the descendants, and then is the next free place.
  auto subtrees = FlatArray<Subtree>::populated(parents.size());
  for (size_t number = parents.size() - 1; number > 0; --number) {
    subtrees[parents[number]].end += subtrees[number].end + 1;
  }
  subtrees[0].end = 1;
  for (size_t number = 1; number < parents.size(); ++number) {
    uint32_t& free_place = subtrees[parents[number]].end;
    const uint32_t place = std::exchange(free_place, free_place + subtrees[number].end + 1);
    subtrees[number] = {place, place + 1};
  }
  return subtrees;
}

FlatArray<Number> find_dominators(FlowGraph graph) {
  constexpr size_t kMostRounds = 4;
  for (size_t round = 0; round < kMostRounds; ++round) {
    report_progress("dominators", round, kMostRounds);
    const size_t dropped = hoist(graph);
    // A round takes time for every node. It pays while it makes headway and much is left.
    if (dropped < graph.size() / 32 || graph.arcs.size() < graph.size() / 4) break;
  }
  finish_with_semi_nca(graph);
  return std::move(graph.parents);
}

}  // namespace leakloop::flow
