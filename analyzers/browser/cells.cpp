#include "analyzers/browser/cells.h"

#include <algorithm>
#include <array>
#include <bit>

#include <boost/nowide/utf/convert.hpp>
#include <fmt/format.h>

#include "analyzers/browser/contents.h"
#include "analyzers/heap/objects.h"
#include "support/text.h"

namespace leakloop::browser {
namespace {

using namespace heap;

// Half of a surrogate pair, like a control character, has no picture of its own.
std::string char_literal(char16_t unit) {
  const std::string text = boost::nowide::utf::convert_string<char>(&unit, &unit + 1);
  const bool is_visible = (unit & 0xF800) != 0xD800 && printable(text) == text;
  return is_visible ? fmt::format("'{}'", text) : fmt::format("'\\u{:04x}'", uint16_t{unit});
}

std::string size_remark(const Contents& contents) {
  return fmt::format("size {}{}", contents.size ? "" : "over ",
                     contents.size.value_or(contents.entries.size()));
}

bool is_box(const Graph& graph, NodeId node) {
  const JavaClass& type = graph.type_of(node);
  return type.name == "java.lang.Boolean" || type.name == "java.lang.Character" ||
         (type.name.starts_with("java.") &&
          graph.classes().extends(graph.class_of(node), "java.lang.Number"));
}

}  // namespace

BrowserLink link_to(const Graph& graph, NodeId node, std::string view) {
  return {std::move(view), fmt::format("0x{:x}", graph.address_of(node))};
}

bool is_text(const Graph& graph, NodeId node) {
  const std::string& name = graph.type_of(node).name;
  return name == "java.lang.String" || name == "java.lang.StringBuilder" ||
         name == "java.lang.StringBuffer" || name == "char[]";
}

BrowserCell object_cell(const OpenHeap& heap, NodeId node) {
  constexpr size_t kPreviewLength = 120;
  constexpr size_t kCountedEntries = 100;
  if (node == kNull) return {"null"};
  const Graph& graph = heap.graph;
  BrowserCell cell{views::node_name(graph, node), link_to(graph, node)};
  if (is_text(graph, node)) {
    const Excerpt start = read_excerpt(graph, node, 0, kPreviewLength);
    if (!start.is_wiped) cell.quote = start.text;
    if (start.end < start.length) cell.remark = fmt::format("cut: it has {} chars", start.length);
    if (start.is_wiped)
      cell.remark = fmt::format("{}, which start with zeros only",
                                count_of(static_cast<int64_t>(start.length), "char"));
  } else if (const Thread* thread = heap.roots.thread_at(node)) {
    cell.quote = thread->name;
    cell.remark = mark_of(*thread);
  } else if (graph.classes().extends(graph.class_of(node), "java.lang.Enum")) {
    const std::string name = read_string(graph, follow_fields(graph, node, "name"));
    cell.remark = "= " + (name.empty() ? std::string(enum_constant_name(graph, node)) : name);
  } else if (const std::optional<Contents> contents = contents_of(graph, node, kCountedEntries)) {
    cell.remark = size_remark(*contents);
  } else if (is_box(graph, node)) {
    for (const Field& field : instance_fields(graph, node)) {
      if (field.name == "value" && field.type != hprof::Type::kObject)
        cell.remark = "= " + primitive_text(field.type, field.value);
    }
  }
  return cell;
}

std::string primitive_text(hprof::Type type, uint64_t bits) {
  using enum hprof::Type;
  if (type == kBoolean) return bits == 0 ? "false" : "true";
  if (type == kChar) return char_literal(static_cast<char16_t>(bits));
  if (type == kFloat) return fmt::format("{}", std::bit_cast<float>(static_cast<uint32_t>(bits)));
  if (type == kDouble) return fmt::format("{}", std::bit_cast<double>(bits));
  return std::to_string(signed_value(type, bits));
}

std::string_view mark_of(Strength strength) {
  constexpr std::array<std::string_view, kStrengthCount> kMarks{
      "", "soft reference", "weak reference", "reference for a finalizer", "phantom reference"};
  return kMarks.at(static_cast<size_t>(strength));
}

std::string mark_of(const Thread& thread) {
  return thread.ran_out_of_memory() ? "threw the OutOfMemoryError" : "";
}

BrowserCell slot_cell(const Graph& graph, NodeId node, uint32_t slot) {
  const Shape& shape = graph.shape_of(node);
  if (shape.kind == Kind::kObjectArray && slot != kNoSlot) return {fmt::format("[{}]", slot)};
  const bool is_referent = slot != kNoSlot && slot == shape.referent_slot;
  return {.value = slot_name(graph, node, slot),
          .remark = std::string(is_referent ? mark_of(shape.referent_strength) : "")};
}

BrowserCell edge_cell(const Graph& graph, Edge edge) {
  const Shape& shape = graph.shape_of(edge.from);
  if (shape.kind == Kind::kObjectArray) {
    const std::span<const NodeId> elements = graph.slots(edge.from);
    const auto element = std::ranges::find(elements, edge.to);
    return slot_cell(
        graph, edge.from,
        element == elements.end() ? kNoSlot : static_cast<uint32_t>(element - elements.begin()));
  }
  return slot_cell(graph, edge.from, strong_slot_of(graph, edge).value_or(shape.referent_slot));
}

Listing list_by_size(const OpenHeap& heap, Listing listing, std::span<const NodeId> nodes,
                     const BrowserQuery& query) {
  using enum Column::Kind;
  const Graph& graph = heap.graph;
  const auto shallow = [&](size_t index) {
    return static_cast<int64_t>(graph.shallow_size(nodes[index]));
  };
  const auto make = [&](size_t index) {
    const NodeId node = nodes[index];
    BrowserRow row{{object_cell(heap, node),
                    {shallow(index)},
                    {static_cast<int64_t>(heap.tree.retained_by(node))}}};
    const DominatorTree::Place place = heap.tree.place_of(node);
    if (place == 0) row.cells.back().remark = "not strongly reachable";
    if (place != 0 && heap.tree.end(place) > place + 1)
      row.children = link_to(graph, node, "dominators");
    return row;
  };
  const auto name = [&](size_t index) {
    const ClassId represented = graph.class_at(nodes[index]);
    return SortKey{
        .text =
            graph.classes()[represented == kNoClass ? graph.class_of(nodes[index]) : represented]
                .name};
  };
  listing.columns = {{"object"}, {"shallow_bytes", kBytes}, {"retained_bytes", kBytes}};
  return list(std::move(listing),
              {.count = nodes.size(),
               .make = make,
               .ordering = {"retained_bytes", true},
               .keys = {{"object", name},
                        {"shallow_bytes", [&](size_t index) { return SortKey{shallow(index)}; }}}},
              query);
}

}  // namespace leakloop::browser
