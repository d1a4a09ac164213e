#include "analyzers/limits/keys.h"

#include <algorithm>

#include "analyzers/heap/objects.h"

namespace leakloop::limits {
namespace {

using namespace heap;

// The other collection from which a removal takes its key, as in `map.remove(order.poll())`.
NodeId queue_behind(const Values& values, const Reading& reading, const Use& removal) {
  if (removal.kind != Use::Kind::kEvict || removal.event->term->operands.size() < 2) return kNull;
  NodeId queue = kNull;
  classes::mentions(removal.event->term->operands[1], [&](const Term& part) {
    if (takes_from_field(part) && !reading.is_holder(part.operands[0]))
      queue = values.node_of(part.operands[0]);
    return queue != kNull;
  });
  return queue;
}

// A queue that is too long to be searched is believed.
bool lacks_keys(Code& code, NodeId queue, const Holder& holder) {
  constexpr size_t kMostObjects = 100'000;
  const Graph& graph = code.graph();
  Keys keys(graph);
  std::set<NodeId> seen{kNull, queue};
  std::vector<NodeId> parts{queue};
  while (!parts.empty()) {
    const NodeId part = parts.back();
    parts.pop_back();
    for (const NodeId each : graph.slots(part)) {
      if (!seen.insert(each).second) continue;
      if (seen.size() > kMostObjects || !code.spend(1)) return false;
      keys.add(each, 1);
      if (is_array(graph, each) || is_collection_class(graph, graph.class_of(each)))
        parts.push_back(each);
    }
  }
  return !keys.cover(holder);
}

}  // namespace

Keys::Key Keys::key_of(NodeId object) const {
  const std::string& type = graph_.type_of(object).name;
  if (type == "java.lang.String") {
    // In a dump that was wiped, all strings would be equal.
    if (std::string text = read_string(graph_, object); !text.empty()) return text;
  } else if (type.starts_with("java.lang.")) {
    if (const auto number = read_integer(graph_, object, "value")) return *number;
  }
  return object;
}

void Keys::add(NodeId object, int depth) {
  constexpr size_t kMostFields = 32;
  if (object == kNull) return;
  const Key key = key_of(object);
  keys_.insert(key);
  if (depth == 0 || !std::holds_alternative<NodeId>(key) ||
      graph_.shape_of(object).kind != Kind::kInstance) {
    return;
  }
  std::vector<Field> fields = instance_fields(graph_, object);
  fields.resize(std::min(fields.size(), kMostFields));
  for (const Field& field : fields) {
    if (field.type == hprof::Type::kObject) {
      add(graph_.find(field.value), depth - 1);
    } else {
      keys_.emplace(signed_value(field.type, field.value));
    }
  }
}

// The dump may have caught an entry between its addition and the planning of its removal.
bool Keys::cover(const Holder& holder) const {
  constexpr size_t kOneMissIn = 20;
  const auto has = [&](NodeId object) { return object != kNull && keys_.contains(key_of(object)); };
  const auto missing =
      static_cast<size_t>(std::ranges::count_if(holder.entries, [&](const Holder::Entry& each) {
        return !has(each.key) && !has(each.value);
      }));
  const size_t all = holder.entries.size();
  return missing <= (all > 2 ? 1 + all / kOneMissIn : 0);
}

bool evicts_other_keys(const Values& values, const Holder& holder, const Survey& survey) {
  std::set<NodeId> queues;
  for (const Reading* reading : survey.readings()) {
    if (!reading->adds()) continue;
    for (const Use& use : reading->uses()) queues.insert(queue_behind(values, *reading, use));
  }
  queues.erase(kNull);
  // A cache with several queues has only some of its keys in each.
  return queues.size() == 1 && lacks_keys(values.code(), *queues.begin(), holder);
}

}  // namespace leakloop::limits
