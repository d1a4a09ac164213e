#include "tests/support/cutting.h"

#include <algorithm>
#include <set>

#include "analyzers/heap/names.h"
#include "analyzers/heap/objects.h"
#include "analyzers/heap/roots.h"
#include "analyzers/loaders/examine.h"
#include "analyzers/loaders/labels.h"
#include "reports/wording.h"
#include "support/text.h"

namespace leakloop::test {
namespace {

using namespace heap;

struct Cuts {
  std::set<std::string> fields;  // What such a field refers to is emptied, too.
  std::set<std::string> roots;   // Suspects that are no field.
  std::vector<std::string> ended_threads;

  void add(const Pin& pin) {
    // Cancelling its tasks empties a scheduler's queue, which its thread also has in a local.
    for (const PathStep& step : pin.path) {
      if (step.via.ends_with("Queue.queue")) fields.insert(step.via);
    }
    const bool ends_thread = contains(reports::headline_of(pin), "is never stopped") ||
                             contains(reports::headline_of(pin), "never ends");
    const std::string& via = pin.path.at(reports::suspect_step(pin)).via;
    if (ends_thread) ended_threads.push_back(heap::without_numbers(pin.root));
    if (!ends_thread)
      (via.starts_with('<') ? roots : fields).insert(via.starts_with('<') ? pin.suspect : via);
  }

  bool has_ended(const Thread* thread) const {
    return thread != nullptr && std::ranges::any_of(ended_threads, [&](const std::string& root) {
             return contains(root, '"' + heap::without_numbers(thread->name) + '"');
           });
  }
};

std::vector<bool> cut_nodes(const Graph& graph, const Roots& roots, const Cuts& cuts) {
  std::vector<bool> is_cut(graph.node_limit());
  std::map<std::pair<ClassId, uint32_t>, bool> is_cut_slot;
  for (NodeId node = 1; node < graph.node_limit(); ++node) {
    if (cuts.has_ended(roots.thread_at(node))) is_cut[node] = true;
    const Kind kind = graph.shape_of(node).kind;
    const size_t fields =
        kind == Kind::kClassObject ? graph.slots(node).size() : graph.type_of(node).slots.size();
    for (uint32_t slot = 0; slot < fields; ++slot) {
      const auto [known, is_new] = is_cut_slot.try_emplace({graph.class_of(node), slot});
      if (is_new || kind == Kind::kClassObject)
        known->second =
            cuts.fields.contains(heap::without_generated_numbers(slot_name(graph, node, slot)));
      const NodeId target = graph.slots(node)[slot];
      if (known->second && target != kNull && is_permanent(graph, graph.owner(target)) &&
          graph.class_at(target) == kNoClass && graph.shape_of(target).kind != Kind::kLoader) {
        is_cut[target] = true;
      }
    }
  }
  return is_cut;
}

int closed_loaders_held(const Graph& graph, const Roots& roots, const Cuts& cuts) {
  std::vector<bool> is_done = cut_nodes(graph, roots, cuts);
  is_done[kNull] = true;
  std::vector<NodeId> waiting;
  for (const Origin& origin : roots.all()) {
    // The JVM's compilers hold a loader by JNI while they work on its code.
    const bool is_native = origin.kind == Origin::Kind::kJniGlobal &&
                           (cuts.roots.contains("JNI global reference") ||
                            graph.shape_of(origin.node).kind == Kind::kLoader);
    const bool is_local = origin.frame != nullptr && cuts.roots.contains(origin.frame->method);
    if (!is_native && !is_local && !cuts.has_ended(origin.thread)) waiting.push_back(origin.node);
  }
  int held = 0;
  while (!waiting.empty()) {
    const NodeId node = waiting.back();
    waiting.pop_back();
    if (is_done[node]) continue;
    is_done[node] = true;
    const Shape& shape = graph.shape_of(node);
    if (shape.kind == Kind::kLoader && loaders::is_marked_stale(graph, graph.owner(node))) ++held;
    waiting.push_back(shape.class_object);
    for (uint32_t slot = 0; slot < graph.slots(node).size(); ++slot) {
      const NodeId target = graph.slots(node)[slot];
      if (is_done[target] || slot == shape.referent_slot) continue;
      const bool may_be_cut =
          graph.owner(target) != graph.owner(node) && slot_declarer(graph, node, slot) != kNoClass;
      if (!may_be_cut ||
          !cuts.fields.contains(heap::without_generated_numbers(slot_name(graph, node, slot))))
        waiting.push_back(target);
    }
  }
  return held;
}

}  // namespace

Held closed_loaders_around_cutting(const fs::path& dump) {
  const std::unique_ptr<Dump> opened = Dump::open(dump);
  const Graph graph(*opened);
  const Roots roots(graph);
  Cuts cuts;
  for (const Leak& leak : loaders::analyze(graph, {}).leaks) {
    for (const Pin& pin : leak.pins) {
      if (!pin.carried) cuts.add(pin);
    }
  }
  return {closed_loaders_held(graph, roots, {}), closed_loaders_held(graph, roots, cuts)};
}

}  // namespace leakloop::test
