// The compact indexes of the graph give the answers of plain ones.

#include <random>

#include <gtest/gtest.h>

#include "analyzers/heap/edges_between.h"
#include "analyzers/heap/row_starts.h"
#include "analyzers/hprof/strings.h"
#include "tests/support/heap_builder.h"

namespace leakloop::test {
namespace {

using heap::NodeId;

// Every `period`-th row is too long for a block, and the one after it lies before all others.
void expect_starts_kept(uint32_t period, bool is_packed) {
  std::vector<uint32_t> expected;
  for (uint32_t node = 0, start = 1; node < heap::RowStarts::kLeastPacked; ++node) {
    expected.push_back(node % period == 1 ? 0 : start);
    start += node % period == 0 ? 256 : node % 9;
  }
  FlatArray<uint32_t> plain(expected.size());
  std::ranges::copy(expected, plain.data());

  const heap::RowStarts starts(std::move(plain));
  EXPECT_EQ(starts.is_packed(), is_packed);
  std::vector<uint32_t> found;
  found.reserve(starts.size());
  for (NodeId node = 0; node < starts.size(); ++node) found.push_back(starts[node]);
  EXPECT_EQ(found, expected);
}

TEST(RowStarts, ArePackedIfFewBlocksAreScattered) { expect_starts_kept(1000, true); }

TEST(RowStarts, AreKeptAsTheyAreIfMostAre) { expect_starts_kept(20, false); }

// The objects lie in many regions with gaps between them, or in few and at odd addresses.
TEST(AddressIndex, GivesEachNodesAddressAndRecordBack) {
  for (const Id step : {Id{1}, Id{24}, Id{0x280008}}) {
    HeapBuilder builder(/*id_size=*/8, /*first_id=*/0x7F0000000000, step);
    const std::vector<Id> objects = builder.objects("Link", 300);
    const LoadedHeap loaded(builder.write());
    for (const Id object : objects) {
      ASSERT_EQ(loaded.graph.address_of(loaded.graph.find(object)), object) << step;
      ASSERT_EQ(loaded.graph.record(loaded.graph.find(object)).address, object) << step;
    }
  }
}

// The sources grow from a few, which are read as they are, to many, which are sifted first.
TEST(EdgesBetween, MissesNoEdgeInTheChunksThatItSkips) {
  HeapBuilder builder;
  std::vector<Id> links{builder.object("Link")};
  while (links.size() < 20'000) links.push_back(builder.object("Link", {{"next", links.back()}}));
  const LoadedHeap loaded(builder.write());
  const heap::Graph& graph = loaded.graph;

  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  const auto any_link = [&] { return graph.find(links[random() % links.size()]); };
  Bitmap sources(graph.node_limit());
  size_t edges_found = 0;
  for (int pass = 0; pass < 40; ++pass) {
    for (int added = 0; added < 1000; ++added) sources.set(any_link());
    Bitmap targets(graph.node_limit());
    targets.set(any_link());
    if (pass % 10 == 0) targets.set(graph.shape_of(any_link()).class_object);
    std::vector<heap::Edge> expected;
    sources.for_each([&](NodeId from) {
      graph.for_each_strong(from, [&](NodeId to) {
        if (to != heap::kNull && targets.test(to)) expected.push_back({from, to});
      });
    });
    EXPECT_EQ(heap::edges_between(graph, sources, targets), expected);
    edges_found += expected.size();
  }
  EXPECT_GT(edges_found, 10U);
}

TEST(Strings, FindsEachInItsChainAndTheLaterOfTwoWithOneId) {
  for (const size_t id_size : {4, 8}) {
    const HeapBuilder builder(id_size);
    const std::array bodies{builder.id(7) + "first", builder.id(8), builder.id(7) + "second"};
    hprof::Strings strings(/*count=*/0, id_size);  // So that all share one bucket.
    for (const std::string& body : bodies) strings.add({body, id_size});
    EXPECT_EQ(strings.find(7), "second");
    EXPECT_EQ(strings.find(8), "");
    EXPECT_EQ(strings.find(9), std::nullopt);
  }
}

}  // namespace
}  // namespace leakloop::test
