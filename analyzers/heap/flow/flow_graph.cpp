#include "analyzers/heap/flow/flow_graph.h"

#include <utility>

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

}  // namespace leakloop::flow
