// Each way to the dominators of a flow graph, against their definition.

#include <algorithm>
#include <random>
#include <vector>

#include <gtest/gtest.h>

#include "analyzers/heap/flow/dominators.h"
#include "analyzers/heap/flow/hoisting.h"
#include "analyzers/heap/flow/semi_nca.h"

namespace leakloop::flow {
namespace {

using Numbers = std::vector<Number>;

template <class T>
FlatArray<T> flat(const std::vector<T>& values) {
  FlatArray<T> array(values.size());
  std::ranges::copy(values, array.data());
  return array;
}

Numbers listed(const FlatArray<Number>& array) {
  return {array.span().begin(), array.span().end()};
}

// Near parents make the tree deep, and near arcs leave it so.
FlowGraph random_graph(unsigned seed) {
  std::mt19937 random(seed);
  const auto below = [&](Number limit) { return static_cast<Number>(random() % limit); };
  const Number size = 2 + below(60);
  const Number reach = 1 + below(size);
  Numbers parents{0};
  for (Number number = 1; number < size; ++number) {
    parents.push_back(number - 1 - below(std::min(number, reach)));
  }
  std::vector<Arc> arcs(below(2 * size));
  for (Arc& arc : arcs) {
    arc.to = 1 + below(size - 1);
    arc.from = (arc.to + size - reach / 2 + below(reach + 1)) % size;
  }
  return {flat(parents), flat(arcs)};
}

std::vector<bool> reached_without(Number avoided, const FlowGraph& graph) {
  std::vector<Arc> edges(graph.arcs.span().begin(), graph.arcs.span().end());
  for (Number to = 1; to < graph.size(); ++to) edges.push_back({graph.parents[to], to});
  std::vector<bool> reached(graph.size());
  reached[0] = true;
  for (bool grows = true; std::exchange(grows, false);) {
    for (const Arc edge : edges) {
      if (reached[edge.from] && !reached[edge.to] && edge.to != avoided) {
        reached[edge.to] = grows = true;
      }
    }
  }
  return reached;
}

// Of the nodes without which one cannot be reached, the nearest has the highest number.
Numbers by_definition(const FlowGraph& graph) {
  Numbers dominators(graph.size());
  for (Number avoided = 1; avoided < graph.size(); ++avoided) {
    const std::vector<bool> reached = reached_without(avoided, graph);
    for (Number number = avoided + 1; number < graph.size(); ++number) {
      if (!reached[number]) dominators[number] = avoided;
    }
  }
  return dominators;
}

constexpr unsigned kSeeds = 400;

TEST(Flow, SemiNcaAloneFindsTheDominators) {
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    FlowGraph graph = random_graph(seed);
    const Numbers expected = by_definition(graph);
    finish_with_semi_nca(graph);
    ASSERT_EQ(listed(graph.parents), expected) << seed;
  }
}

TEST(Flow, EachRoundOfHoistingKeepsTheDominatorsAndEnoughRoundsFindThem) {
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    FlowGraph graph = random_graph(seed);
    const Numbers expected = by_definition(graph);
    for (Number round = 0; graph.arcs.size() > 0; ++round) {
      ASSERT_LE(round, graph.size()) << seed;
      hoist(graph);
      ASSERT_EQ(by_definition(graph), expected) << seed;
    }
    ASSERT_EQ(listed(graph.parents), expected) << seed;
    ASSERT_EQ(listed(find_dominators(random_graph(seed))), expected) << seed;
  }
}

// Climbing by parents alone, this would not end within hours.
TEST(Flow, TwoLongListsDominateNoneOfTheElementsThatTheyShare) {
  constexpr Number kLength = 1'000'000;
  Numbers parents{0};
  Numbers expected{0};
  std::vector<Arc> arcs;
  for (Number left = 1; left < 3 * kLength; left += 3) {
    const Number right = left + 1;
    const Number element = left + 2;
    const Number last_left = left == 1 ? 0 : left - 3;
    const Number last_right = left == 1 ? 0 : right - 3;
    parents.insert(parents.end(), {last_left, last_right, left});
    expected.insert(expected.end(), {last_left, last_right, 0});
    arcs.push_back({right, element});
  }
  EXPECT_TRUE(listed(find_dominators({flat(parents), flat(arcs)})) == expected);
  FlowGraph graph{flat(parents), flat(arcs)};
  finish_with_semi_nca(graph);
  EXPECT_TRUE(listed(graph.parents) == expected);
}

}  // namespace
}  // namespace leakloop::flow
