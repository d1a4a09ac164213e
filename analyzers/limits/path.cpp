#include "analyzers/limits/path.h"

#include "analyzers/heap/objects.h"

namespace leakloop::limits {

Step step_over(const heap::Graph& graph, heap::Edge edge) {
  const uint32_t slot =
      heap::strong_slot_of(graph, edge).value_or(graph.shape_of(edge.from).referent_slot);
  Step step{edge, heap::slot_declarer(graph, edge.from, slot)};
  if (step.declarer == heap::kNoClass) return step;
  if (graph.class_at(edge.from) == heap::kNoClass) {
    step.field = graph.dump().catalog().name(graph.type_of(edge.from).slots[slot].name);
    return step;
  }
  uint32_t next = heap::kFirstStaticSlot;
  for (const heap::Field& field : graph.classes().statics(step.declarer)) {
    if (field.type == hprof::Type::kObject && next++ == slot) step.field = field.name;
  }
  return step;
}

}  // namespace leakloop::limits
