// The tracer, given leftovers that are no class loaders.

#include "analyzers/pins/tracer.h"

#include "analyzers/heap/edges_between.h"
#include "tests/support/heap_builder.h"
#include "tests/support/sandbox.h"

namespace leakloop::test {
namespace {

using namespace heap;
using namespace pins;

// Each instance of one class is a leftover by itself, and has the number of its node.
class Instances : public Leftovers {
 public:
  Instances(const Graph& graph, ClassId type) : graph_(graph), type_(type) {}

  LeftoverId at(NodeId node) const override {
    return node != kNull && graph_.class_of(node) == type_ ? LeftoverId{node} : kNoLeftover;
  }
  bool is_old(LeftoverId leftover) const override { return leftover != kNoLeftover; }
  FamilyId family_of(LeftoverId leftover) const override {
    return is_old(leftover) ? FamilyId{0} : kNoFamily;
  }
  NodeId head_of(LeftoverId leftover) const override { return static_cast<NodeId>(leftover); }
  NodeId toward_head(NodeId /*node*/) const override { return kNull; }
  bool is_settled(NodeId /*class_object*/) const override { return true; }

 private:
  const Graph& graph_;
  ClassId type_;
};

TEST(Tracer, NamesTheHolderOfPlainObjects) {
  HeapBuilder builder;
  builder.chain({"com.acme.Shop.INSTANCE", "com.acme.Shop.orders"},
                builder.list(builder.objects("com.acme.Order", 5)));
  const LoadedHeap heap(builder.write());
  const Instances orders(heap.graph, heap.graph.classes().first_named("com.acme.Order"));
  const Roots roots(heap.graph);
  Search search(heap.graph);
  roots.explore(search);
  Bitmap targets(heap.graph.node_limit());
  search.passed().for_each([&](NodeId node) {
    if (orders.is_old_at(node)) targets.set(node);
  });

  Tracer tracer(heap.graph, roots, search, orders);
  const std::vector<Diagnosis> diagnoses =
      tracer.diagnose(edges_between(heap.graph, search.passed().without(targets), targets));
  std::vector<const Diagnosis*> all;
  all.reserve(diagnoses.size());
  for (const Diagnosis& each : diagnoses) all.push_back(&each);
  const std::vector<MadePin> pins = tracer.make_pins(tracer.attribute(all)).pins;
  ASSERT_EQ(pins.size(), 1U);
  EXPECT_EQ(pins[0].pin.suspect, "com.acme.Shop.orders");
  EXPECT_EQ(pins[0].pin.culprit, "com.acme.Order");
  EXPECT_EQ(pins[0].held.size(), 5U);
}

}  // namespace
}  // namespace leakloop::test
