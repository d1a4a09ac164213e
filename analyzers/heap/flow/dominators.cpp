#include "analyzers/heap/flow/dominators.h"

#include <utility>

#include "analyzers/heap/flow/hoisting.h"
#include "analyzers/heap/flow/semi_nca.h"
#include "support/progress.h"

namespace leakloop::flow {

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
