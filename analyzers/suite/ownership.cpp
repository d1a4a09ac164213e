#include "analyzers/suite/ownership.h"

#include <algorithm>
#include <utility>

#include "analyzers/heap/objects.h"
#include "analyzers/heap/provenance.h"
#include "analyzers/pins/threads.h"
#include "support/regex.h"

namespace leakloop::suite {
namespace {

using namespace heap;

// These refer to a thread because it lives or waits, and can do nothing to end it.
bool is_passive(std::string_view class_name) {
  static const RE2 kPassive(
      R"(^(?:java\.lang\.ThreadGroup|jdk\.internal\.(?:vm\.\w*ThreadContainer|ref\.)|)"
      R"(java\.util\.concurrent\.(?:locks\.|(?:SynchronousQueue|LinkedTransferQueue|Phaser|)"
      R"(Exchanger)\$|\w+\$(?:WaitNode|Signaller|Aux))))",
      RE2::Latin1);
  return partial_match(class_name, kPassive);
}

// The objects that a thread works for: its task, and the one that the task was written in.
std::vector<NodeId> employers_of(const Graph& graph, NodeId thread) {
  const NodeId task = pins::task_of(graph, thread);
  std::vector<NodeId> employers{task, follow_fields(graph, task, "arg$1"),
                                follow_fields(graph, task, "this$0"),
                                follow_fields(graph, thread, "this$0")};
  std::erase_if(employers, [&](NodeId node) {
    return node == kNull || is_jdk_class(graph, graph.class_of(node));
  });
  return employers;
}

}  // namespace

Ownership::Ownership(objects::LiveHeap& heap, Bitmap barred)
    : heap_(heap),
      barred_(std::move(barred)),
      passive_classes_(heap.graph.classes().size()),
      threads_(heap.graph.node_limit()),
      listed_threads_(heap.graph.node_limit()),
      reached_(heap.graph.node_limit()) {
  for (uint32_t index = 0; index < heap.graph.classes().size(); ++index) {
    if (is_passive(heap.graph.classes()[ClassId{index}].name)) passive_classes_.set(index);
  }
  for (const Thread* thread : heap.threads) {
    threads_.set(thread->node);
    for (const NodeId employer : employers_of(heap.graph, thread->node))
      ++threads_by_employer_[employer];
  }
}

void Ownership::follow_contents(std::span<const NodeId> starts) {
  follow({starts.begin(), starts.end()}, /*enters_classes=*/false);
}

void Ownership::follow_roots(int64_t newest_older_thread) {
  std::vector<NodeId> starts;
  for (const Origin& origin : heap_.roots.all()) {
    const bool is_of_newer_thread = origin.thread == nullptr
                                        ? threads_.test(origin.node)
                                        : origin.thread->id > newest_older_thread;
    if (!is_of_newer_thread && may_enter(origin.node)) starts.push_back(origin.node);
  }
  follow(std::move(starts), /*enters_classes=*/true);
}

bool Ownership::may_enter(NodeId node) const {
  return !barred_.test(node) && !passive_classes_.test(index_of(heap_.graph.class_of(node)));
}

// A list of threads may be the very leak, where a field is a promise to stop the thread.
bool Ownership::can_own_thread(NodeId node) {
  const objects::Layout& layout = heap_.layouts.of(node);
  return !layout.is_collection && !layout.is_node();
}

void Ownership::follow(std::vector<NodeId> next, bool enters_classes) {
  const Graph& graph = heap_.graph;
  for (const NodeId node : next) reached_.set(node);
  while (!next.empty()) {
    const NodeId node = next.back();
    next.pop_back();
    bytes_ += static_cast<int64_t>(graph.shallow_size(node));
    graph.for_each_strong(node, [&](NodeId target) {
      if (target == kNull || reached_.test(target) || !may_enter(target)) return;
      const bool is_thread = threads_.test(target);
      if (is_thread && !can_own_thread(node)) return listed_threads_.set(target);
      reached_.set(target);
      const Kind kind = graph.shape_of(target).kind;
      const bool leads_to_statics = kind == Kind::kClassObject || kind == Kind::kLoader;
      if (!is_thread && (enters_classes || !leads_to_statics)) next.push_back(target);
    });
  }
}

// Tomcat keeps its acceptor, and not the thread that runs it. But one object for which ever more
// threads work owns them only if it lists them, as a library's own kind of pool does.
bool Ownership::owns_thread(NodeId thread) const {
  const auto is_owner = [&](NodeId employer) {
    const bool is_its_pool =
        listed_threads_.test(thread) && employer == follow_fields(heap_.graph, thread, "this$0");
    return owns(employer) && (threads_by_employer_.at(employer) == 1 || is_its_pool);
  };
  return owns(thread) || owns(pins::pool_of(heap_.graph, heap_.roots, thread)) ||
         std::ranges::any_of(employers_of(heap_.graph, thread), is_owner);
}

}  // namespace leakloop::suite
