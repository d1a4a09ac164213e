#include "analyzers/heap/objects.h"

#include <algorithm>
#include <array>

#include <boost/nowide/utf/convert.hpp>
#include <fmt/format.h>

namespace leakloop::heap {
namespace {

constexpr size_t kMostCharacters = 1000;

NodeId follow_field(const Graph& graph, NodeId node, std::string_view name) {
  if (node == kNull) return kNull;
  const std::vector<Slot>& slots = graph.type_of(node).slots;
  // From the top of the hierarchy down: a subclass may reuse a name such as `name` or `parent`.
  for (size_t slot = slots.size(); slot-- > 0;) {
    if (graph.dump().catalog().name(slots[slot].name) == name) return graph.slots(node)[slot];
  }
  return kNull;
}

std::string_view static_slot_name(const Graph& graph, ClassId id, uint32_t slot) {
  std::vector<Field> fields = graph.classes().statics(id);
  std::erase_if(fields, [](const Field& field) { return field.type != hprof::Type::kObject; });
  return fields.at(slot - kFirstStaticSlot).name;
}

std::optional<int64_t> integer_named(std::span<const Field> fields, std::string_view name) {
  for (const Field& field : fields) {
    if (field.name == name && field.type != hprof::Type::kObject)
      return signed_value(field.type, field.value);
  }
  return std::nullopt;
}

}  // namespace

NodeId follow_fields(const Graph& graph, NodeId node, std::string_view dotted_names) {
  while (!dotted_names.empty()) {
    const std::string_view name = dotted_names.substr(0, dotted_names.find('.'));
    node = follow_field(graph, node, name);
    dotted_names.remove_prefix(std::min(name.size() + 1, dotted_names.size()));
  }
  return node;
}

NodeId static_field(const Graph& graph, const std::string& class_name, std::string_view field) {
  const ClassId id = graph.classes().first_named(class_name);
  const NodeId statics = id == kNoClass ? kNull : graph.shape(id).class_object;
  if (statics == kNull) return kNull;
  const std::string wanted = class_name + "." + std::string(field);
  const std::span<const NodeId> targets = graph.slots(statics);
  for (uint32_t slot = kFirstStaticSlot; slot < targets.size(); ++slot) {
    if (slot_name(graph, statics, slot) == wanted) return targets[slot];
  }
  return kNull;
}

std::vector<Field> instance_fields(const Graph& graph, NodeId node) {
  std::vector<Field> fields;
  if (node == kNull || graph.shape_of(node).kind > Kind::kLoader) return fields;
  hprof::Cursor data = graph.record(node).data;
  for (ClassId id = graph.class_of(node); id != kNoClass; id = graph.classes()[id].superclass) {
    if (graph.classes()[id].element_size != 0) break;
    for (Field field : graph.classes().declared_fields(id)) {
      field.value = read_value(data, field.type);
      fields.push_back(field);
    }
  }
  return fields;
}

std::optional<int64_t> read_integer(const Graph& graph, NodeId node,
                                    std::string_view dotted_names) {
  const size_t dot = dotted_names.rfind('.');
  if (dot != std::string_view::npos) {
    node = follow_fields(graph, node, dotted_names.substr(0, dot));
    dotted_names.remove_prefix(dot + 1);
  }
  return integer_named(instance_fields(graph, node), dotted_names);
}

Excerpt read_excerpt(const Graph& graph, NodeId node, size_t first, size_t most) {
  if (node == kNull) return {};
  const bool is_array = graph.shape_of(node).kind == Kind::kPrimitiveArray;
  const NodeId array = is_array ? node : follow_field(graph, node, "value");
  if (array == kNull || graph.shape_of(array).kind != Kind::kPrimitiveArray) return {};

  hprof::ObjectRecord record = graph.record(array);
  const std::vector<Field> fields = instance_fields(graph, node);
  const bool is_chars = record.element_type == hprof::Type::kChar;
  const bool is_wide = is_chars || integer_named(fields, "coder") == 1;
  // Up to JDK 6, strings share their arrays.
  const auto offset = static_cast<uint32_t>(integer_named(fields, "offset").value_or(0));
  const auto count = static_cast<size_t>(integer_named(fields, "count").value_or(-1));
  const size_t width = is_wide ? 2 : 1;
  record.data.skip(std::min(offset * width, record.data.left()));
  const auto unit_at = [&](size_t place) {
    hprof::Cursor data = record.data;
    data.skip(place * width);
    const uint16_t unit = is_wide ? data.u16() : data.u8();
    // From JDK 9 on, wide text is a byte[] in the machine's order, which is little-endian.
    return static_cast<char16_t>(is_wide && !is_chars ? boost::endian::endian_reverse(unit) : unit);
  };
  const size_t length = std::min(count, record.data.left() / width);
  const auto cut_at = [&](size_t place) {
    if (place >= length) return length;
    const bool is_low_surrogate = (unit_at(place) & 0xFC00) == 0xDC00;
    return place > 0 && is_low_surrogate ? place - 1 : place;
  };
  Excerpt excerpt{.begin = cut_at(first), .end = cut_at(first + most), .length = length};
  std::u16string units;
  for (size_t place = excerpt.begin; place < excerpt.end; ++place) units.push_back(unit_at(place));
  excerpt.is_wiped = !units.empty() && units.find_first_not_of(u'\0') == std::u16string::npos;
  excerpt.text =
      boost::nowide::utf::convert_string<char>(units.data(), units.data() + units.size());
  return excerpt;
}

std::string read_string(const Graph& graph, NodeId node) {
  const Excerpt start = read_excerpt(graph, node, 0, kMostCharacters);
  if (start.is_wiped) return {};
  return start.end < start.length ? start.text + "..." : start.text;
}

std::string_view enum_constant_name(const Graph& graph, NodeId node) {
  if (node == kNull) return {};
  for (const Field& field : graph.classes().statics(graph.class_of(node))) {
    if (field.type == hprof::Type::kObject && graph.find(field.value) == node) return field.name;
  }
  return {};
}

std::vector<NodeId> list_elements(const Graph& graph, NodeId list) {
  std::vector<NodeId> elements;
  if (const NodeId array = follow_field(graph, list, "elementData")) {
    std::ranges::remove_copy(graph.slots(array), std::back_inserter(elements), kNull);
  }
  return elements;
}

std::string describe_node(const Graph& graph, NodeId node) {
  const ClassId represented = graph.class_at(node);
  return represented == kNoClass ? graph.type_of(node).name
                                 : "class " + graph.classes()[represented].name;
}

ClassId slot_declarer(const Graph& graph, NodeId node, uint32_t slot) {
  const JavaClass& type = graph.type_of(node);
  if (slot < type.slots.size()) return type.slots[slot].declared_by;
  const bool is_static = type.kind == Kind::kClassObject && slot >= kFirstStaticSlot;
  return is_static && slot != kNoSlot ? graph.class_at(node) : kNoClass;
}

std::string slot_name(const Graph& graph, NodeId node, uint32_t slot) {
  const JavaClass& type = graph.type_of(node);
  if (const ClassId declarer = slot_declarer(graph, node, slot); declarer != kNoClass) {
    return fmt::format("{}.{}", graph.classes()[declarer].name,
                       type.kind == Kind::kClassObject
                           ? static_slot_name(graph, declarer, slot)
                           : graph.dump().catalog().name(type.slots[slot].name));
  }
  if (slot == kNoSlot) return "java.lang.Object.<class>";
  if (type.kind == Kind::kLoader) return "java.lang.ClassLoader.classes";
  if (type.kind != Kind::kClassObject) return "[element]";
  constexpr std::array kNames{"<superclass>", "classLoader", "signers", "protectionDomain"};
  return fmt::format("java.lang.Class.{}", kNames.at(slot));
}

std::optional<uint32_t> strong_slot_of(const Graph& graph, Edge edge, size_t first) {
  const Shape& shape = graph.shape_of(edge.from);
  if (shape.kind == Kind::kObjectArray && shape.class_object != edge.to) {
    return first == 0 ? std::optional(0U) : std::nullopt;
  }
  const std::span<const NodeId> slots = graph.slots(edge.from);
  for (size_t slot = first; slot < slots.size(); ++slot) {
    if (slots[slot] == edge.to && slot != shape.referent_slot) return slot;
  }
  if (shape.class_object == edge.to && first <= kNoSlot) return kNoSlot;
  return std::nullopt;
}

}  // namespace leakloop::heap
