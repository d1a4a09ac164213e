// On seeded random heaps, the flat algorithms agree with naive ones.

#include <algorithm>
#include <random>
#include <set>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "analyzers/heap/dominators.h"
#include "analyzers/heap/flood.h"
#include "analyzers/heap/roots.h"
#include "analyzers/loaders/examine.h"
#include "reports/reports.h"
#include "support/parallel.h"
#include "tests/support/heap_builder.h"

namespace leakloop::test {
namespace {

// A random heap, and a model of it that owes nothing to the analyzer. Each host object has a
// class of its own, so a field's name identifies one edge.
class RandomHeap {
 public:
  struct Arc {
    Id from;
    Id to;
    std::string field;  // Empty for an edge that nobody can cut.
  };

  explicit RandomHeap(unsigned seed) : random_(seed), builder_(seed % 2 == 0 ? 8 : 4) {
    const Id root = builder_.type("Root");
    arcs_.push_back({0, root, ""});
    for (size_t index = 0, count = 5 + below(40); index < count; ++index) {
      add_object(fmt::format("H{}", index), builder_.type(fmt::format("H{}", index)));
    }
    for (size_t index = 0, count = 1 + below(5); index < count; ++index) add_plugin();
    for (size_t index = 0, count = 1 + below(4); index < count; ++index) {
      const Id target = any_object();
      builder_.set_static(root, fmt::format("s{}", index), target);
      arcs_.push_back({root, target, fmt::format("Root.s{}", index)});
    }
    for (size_t index = 0, count = below(3 * objects_.size()); index < count; ++index) {
      const Id from = any_object();
      const Id to = any_object();
      const std::string field = fmt::format("f{}", index);
      const bool is_weak = below(6) == 0;
      builder_.set(from, field, is_weak ? builder_.reference("WeakReference", to) : to);
      if (!is_weak) arcs_.push_back({from, to, class_names_[from] + "." + field});
    }
  }

  template <class Allowed>
  std::set<Id> reachable(Allowed allowed) const {
    std::set<Id> reached{0};
    for (size_t before = 0; before != reached.size();) {
      before = reached.size();
      for (const Arc& arc : arcs_) {
        if (reached.contains(arc.from) && allowed(arc)) reached.insert(arc.to);
      }
    }
    return reached;
  }

  std::set<Id> reachable() const {
    return reachable([](const Arc&) { return true; });
  }

  std::set<Id> outside() const {
    return reachable([&](const Arc& arc) { return !worlds_.contains(arc.to); });
  }

  // The fields that lead from outside into a plugin's world.
  std::set<std::string> pins() const {
    const std::set<Id> holders = outside();
    std::set<std::string> fields;
    for (const Arc& arc : arcs_) {
      if (holders.contains(arc.from) && worlds_.contains(arc.to)) fields.insert(arc.field);
    }
    return fields;
  }

  int loaders_in(const std::set<Id>& nodes) const {
    return static_cast<int>(
        std::ranges::count_if(loaders_, [&](Id id) { return nodes.contains(id); }));
  }

  const std::vector<Id>& objects() const { return objects_; }
  const std::vector<Id>& loaders() const { return loaders_; }
  const HeapBuilder& builder() const { return builder_; }

 private:
  size_t below(size_t limit) { return random_() % limit; }
  Id any_object() { return objects_[below(objects_.size())]; }

  Id add_object(const std::string& class_name, Id type) {
    objects_.push_back(builder_.object(type));
    class_names_[objects_.back()] = class_name;
    return objects_.back();
  }

  void add_plugin() {
    const std::string name = fmt::format("P{}", loaders_.size());
    const HeapBuilder::Plugin plugin = builder_.plugin(true, "plugin.jar", name);
    loaders_.push_back(plugin.loader);
    arcs_.push_back({plugin.type, plugin.loader, ""});
    worlds_.insert({plugin.loader, plugin.type});
    for (size_t index = 0, count = 1 + below(3); index < count; ++index) {
      arcs_.push_back({add_object(name, plugin.type), plugin.type, ""});
      worlds_.insert(objects_.back());
    }
    const Id target = any_object();
    builder_.set_static(plugin.type, "held", target);
    arcs_.push_back({plugin.type, target, name + ".held"});
  }

  std::mt19937 random_;
  HeapBuilder builder_;
  std::vector<Id> objects_;
  std::vector<Id> loaders_;
  std::set<Id> worlds_;
  std::map<Id, std::string> class_names_;
  std::vector<Arc> arcs_;
};

constexpr unsigned kSeeds = 200;

TEST(Properties, ReachabilityAndDominatorsAgreeWithNaiveOnes) {
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    const RandomHeap model(seed);
    const LoadedHeap heap(model.builder().write(1 + seed));
    const heap::Roots roots(heap.graph);
    heap::Search search(heap.graph);
    roots.explore(search);
    const heap::DominatorTree tree(heap.graph, roots.nodes());
    const std::set<Id> reached = model.reachable();
    for (const Id object : model.objects()) {
      const heap::NodeId node = heap.graph.find(object);
      ASSERT_EQ(search.reached(node), reached.contains(object)) << seed;
      if (!search.reached(node)) continue;
      const std::set<Id> without =
          model.reachable([&](const auto& arc) { return arc.to != object; });
      const auto place = tree.place_of(node);
      for (const Id other : model.objects()) {
        const auto other_place = tree.place_of(heap.graph.find(other));
        ASSERT_EQ(other_place >= place && other_place < tree.end(place),
                  reached.contains(other) && !without.contains(other))
            << seed;
      }
      uint64_t size = 0;
      for (auto each = place; each < tree.end(place); ++each)
        size += heap.graph.shallow_size(tree.node(each));
      ASSERT_EQ(tree.retained(place), size) << seed;
    }
  }
}

// The data-flow algorithm of Cooper, Harvey and Kennedy, from a breadth-first tree.
std::vector<heap::NodeId> iterate_dominators(const heap::Graph& graph,
                                             const std::vector<heap::NodeId>& roots) {
  std::vector<heap::NodeId> dominators(graph.node_limit());
  std::vector<size_t> ranks(graph.node_limit());
  std::vector<heap::NodeId> order;
  bool changed = true;
  const auto meet = [&](heap::NodeId from, heap::NodeId to) {
    if (to == heap::kNull) return;
    if (ranks[to] == 0) {
      order.push_back(to);
      ranks[to] = order.size();
      dominators[to] = from;
    }
    for (heap::NodeId& common = dominators[to]; common != from && common != heap::kNull;) {
      changed = changed || ranks[common] > ranks[from];
      heap::NodeId& lower = ranks[common] > ranks[from] ? common : from;
      lower = dominators[lower];
    }
  };
  for (const heap::NodeId root : roots) meet(heap::kNull, root);
  while (std::exchange(changed, false)) {
    // NOLINTNEXTLINE(modernize-loop-convert): it grows.
    for (size_t index = 0; index < order.size(); ++index) {
      graph.for_each_strong(order[index], [&](heap::NodeId to) { meet(order[index], to); });
    }
  }
  return dominators;
}

void expect_iterated_dominators(const HeapBuilder& builder, size_t least_reached) {
  const LoadedHeap heap(builder.write());
  const std::vector<heap::NodeId> roots = heap::Roots(heap.graph).nodes();
  const heap::DominatorTree tree(heap.graph, roots);
  const std::vector<heap::NodeId> expected = iterate_dominators(heap.graph, roots);
  ASSERT_GT(tree.end(0), least_reached);
  for (uint32_t place = 0; place < tree.end(0); ++place) {
    for (uint32_t child = place + 1; child < tree.end(place); child = tree.end(child)) {
      ASSERT_EQ(tree.node(place), expected[tree.node(child)]);
    }
  }
}

TEST(Properties, DominatorsOfLargeHeapsAgreeWithAnotherAlgorithm) {
  // Short links make the tree deep, and long ones make it flat.
  for (const size_t reach : {4, 40, 70'000}) {
    HeapBuilder builder;
    std::mt19937 random(reach);
    const std::vector<Id> nodes = builder.objects("Node", reach < 100 ? 3000 : reach);
    for (size_t index = 0; index < nodes.size(); ++index) {
      builder.set(nodes[index], "next", nodes[(index + 1 + random() % reach) % nodes.size()]);
      builder.set(nodes[index], "other",
                  nodes[(index + nodes.size() - reach / 2 + random() % reach) % nodes.size()]);
    }
    builder.chain({"Host.graph"}, nodes.front());
    SCOPED_TRACE(reach);
    expect_iterated_dominators(builder, nodes.size() / 2);
  }
}

TEST(Properties, DominatorsAreRightWhenALongQueueKeepsTwoThreadsBusy) {
  HeapBuilder builder;
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed): the same heap each time.
  const std::vector<Id> heads = builder.objects("Head", 120'000);
  for (const Id head : heads) {
    const Id tail = builder.object("Tail");
    builder.set(head, "own", tail);
    if (random() % 3 == 0) builder.set(heads[random() % heads.size()], "shared", tail);
  }
  builder.chain({"Host.heads"}, builder.array(heads));
  set_thread_count(2);
  expect_iterated_dominators(builder, 2 * heads.size());
  set_thread_count(0);
}

TEST(Properties, AFloodParksAtGatedWorldsAndGoesOnFromThere) {
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    const RandomHeap model(seed);
    const LoadedHeap heap(model.builder().write());
    heap::Flood flood(heap.graph, Bitmap(heap.graph.node_limit()), heap::Roots(heap.graph).nodes());
    const auto expect_passed = [&](const std::set<Id>& expected) {
      const Bitmap passed = flood.passed();
      for (const Id object : model.objects())
        EXPECT_EQ(passed.test(heap.graph.find(object)), expected.contains(object)) << seed;
    };
    std::vector<heap::LoaderId> plugins;
    for (const Id loader : model.loaders())
      plugins.push_back(heap.graph.owner(heap.graph.find(loader)));
    flood.spread(plugins);
    expect_passed(model.outside());
    flood.spread({});
    expect_passed(model.reachable());
  }
}

TEST(Properties, PinsAreTheNaiveOnesAndCuttingThemFreesTheSuspects) {
  int leaks = 0;
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    const RandomHeap model(seed);
    const Analysis analysis = analyze(model.builder());
    const int held = model.loaders_in(model.reachable());
    ASSERT_EQ(analysis.leaks.size(), held > 0 ? 1U : 0U) << seed;
    if (held == 0) continue;
    ++leaks;
    EXPECT_EQ(analysis.leaks[0].loaders, held) << seed;
    EXPECT_EQ(analysis.leaks[0].freed_loaders, held) << seed;
    std::set<std::string> all;
    std::set<std::string> direct;
    for (const Pin& pin : analysis.leaks[0].pins) {
      all.insert(pin.suspect);
      if (pin.cause == Cause::kStaticField) direct.insert(pin.suspect);
    }
    EXPECT_EQ(direct, model.pins()) << seed;
    EXPECT_EQ(model.loaders_in(
                  model.reachable([&](const auto& arc) { return !all.contains(arc.field); })),
              0)
        << seed;
  }
  EXPECT_GT(leaks, 100);
}

TEST(Properties, TheAnswerDependsOnNeitherThreadsNorMemory) {
  HeapBuilder builder;
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): the same heap each time.
  const std::vector<Id> nodes = builder.objects("Node", 120'000);
  for (const Id node : nodes) {
    for (const char* field : {"left", "right"})
      builder.set(node, field, nodes[random() % nodes.size()]);
  }
  for (size_t index = 0; index < 50; ++index)
    builder.set(nodes[index], "plugin", builder.plugin().instance);
  builder.chain({"Host.graph"}, nodes.back());
  const std::string file = builder.write();

  const auto answer = [&](unsigned threads, size_t memory) {
    set_thread_count(threads);
    set_memory_budget(memory);
    const LoadedHeap heap(file);
    const heap::DominatorTree tree(heap.graph, heap::Roots(heap.graph).nodes());
    std::string text = reports::json(loaders::analyze(heap.graph, {}));
    for (uint32_t place = 0; place < tree.end(0); ++place)
      text += std::to_string(tree.retained(place));
    return text;
  };
  const std::string expected = answer(1, 0);
  EXPECT_TRUE(expected.find("Node.plugin") != std::string::npos);
  EXPECT_TRUE(answer(2, 1) == expected);
  EXPECT_TRUE(answer(7, 0) == expected);
  set_thread_count(0);
}

}  // namespace
}  // namespace leakloop::test
