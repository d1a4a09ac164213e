#include "analyzers/pins/testimony.h"

#include <algorithm>
#include <map>

#include "analyzers/heap/objects.h"
#include "support/regex.h"
#include "support/text.h"

namespace leakloop::pins {
namespace {

using namespace heap;

constexpr size_t kMostInstances = 4;
constexpr size_t kLongestStackText = 1 << 16;

}  // namespace

bool is_entry_class(std::string_view name) {
  static const RE2 kEntry(R"(Entry$|Node$|\$TransformerInfo$)");
  return partial_match(name, kEntry);
}

// Each part keeps its place, so that the parts of two trails can be compared. An array comes last,
// since it is replaced only now and then, by whichever addition finds it full.
NewParts new_parts_on(const Graph& graph, std::span<const Hop> hops) {
  NewParts parts;
  NodeId array = kNull;
  for (size_t index = 0; index < hops.size(); ++index) {
    const auto [from, to] = hops[index].edge;
    if (hops[index].link->mechanism != nullptr && is_entry_class(graph.type_of(from).name))
      parts.push_back(from);
    const Kind kind = graph.shape_of(to).kind;
    if (kind == Kind::kClassObject || kind == Kind::kLoader) break;
    if (kind != Kind::kInstance && array == kNull) array = to;
    const Hop* next = index + 1 < hops.size() ? &hops[index + 1] : nullptr;
    const bool is_link = next != nullptr && graph.class_of(next->edge.to) == graph.class_of(to);
    const bool is_the_holder = index == 0 && next != nullptr && next->link->is_in_container();
    if (kind == Kind::kInstance && !is_link && !is_the_holder) parts.push_back(to);
  }
  parts.resize(kMostInstances, kNull);
  parts.push_back(array);
  return parts;
}

NewParts new_parts_of_thread(NodeId thread, NodeId pool) { return {pool, thread}; }

Testimony::Testimony(const Graph& graph) : graph_(graph) {
  for (const Root& root : graph.roots()) {
    if (root.node == kNull || graph.shape_of(root.node).kind != Kind::kObjectArray) continue;
    const std::span<const NodeId> slots = graph.slots(root.node);
    if (slots.empty() || slots.front() == kNull ||
        graph.type_of(slots.front()).name != "java.lang.String" ||
        read_string(graph, slots.front()) != "leakloop-witness")
      continue;
    for (size_t index = 1; index + 1 < slots.size(); index += 2) {
      const NodeId object = slots[index] == kNull ? kNull : graph.referent(slots[index]);
      if (object != kNull) stacks_[object] = slots[index + 1];
    }
  }
}

std::vector<NodeId> Testimony::objects() const {
  std::vector<NodeId> nodes;
  nodes.reserve(stacks_.size());
  for (const auto& [object, stack] : stacks_) nodes.push_back(object);
  std::ranges::sort(nodes);
  return nodes;
}

Testimony::Sighting Testimony::likeliest_among(std::span<const NewParts> all) const {
  std::map<size_t, std::map<NodeId, std::vector<NodeId>>> by_place_and_stack;
  for (const NewParts& parts : all) {
    for (size_t place = 0; place < parts.size(); ++place) {
      if (const auto stack = stacks_.find(parts[place]); stack != stacks_.end())
        by_place_and_stack[place][stack->second].push_back(parts[place]);
    }
  }
  if (by_place_and_stack.empty()) return {};
  const auto& [stack, objects] = *std::ranges::max_element(
      by_place_and_stack.begin()->second, {}, [](const auto& each) { return each.second.size(); });
  return {objects.front(),
          parse_witnessed_stack(read_excerpt(graph_, stack, 0, kLongestStackText).text)};
}

// The classes that the JVM spins for lambdas and method handles are hidden, as in any stack trace.
std::vector<Frame> parse_witnessed_stack(std::string_view text) {
  static const RE2 kFrame(R"(L([^\t.]+);\t([^\t]+)\t([^\t]*)\t(\d{1,9}))", RE2::Latin1);
  std::vector<Frame> stack;
  for (const std::string_view line : lines_of(text)) {
    Frame frame;
    std::string type;
    if (!full_match(line, kFrame, &type, &frame.method, &frame.file, &frame.line) ||
        contains(type, "$$Lambda") || contains(type, "LambdaForm$") ||
        (type.starts_with("java/lang/invoke/") && type.ends_with("$Holder")))
      continue;
    std::ranges::replace(type, '/', '.');
    frame.method.insert(0, type + ".");
    stack.push_back(std::move(frame));
  }
  return stack;
}

}  // namespace leakloop::pins
