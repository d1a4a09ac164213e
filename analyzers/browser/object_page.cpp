#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "analyzers/browser/cells.h"
#include "analyzers/browser/contents.h"
#include "analyzers/browser/pages.h"
#include "analyzers/heap/objects.h"
#include "support/text.h"

namespace leakloop::browser {
namespace {

using namespace heap;

std::string describe_reach(const OpenHeap& heap, NodeId node) {
  constexpr std::array<const char*, kStrengthCount> kByStrength{
      "It is strongly reachable.",
      "It is only softly reachable, so the JVM frees it when memory runs short.",
      "It is only weakly reachable, so the next collection can free it.",
      "It is reachable only through an object that waits for its finalizer.",
      "It is reachable only through a phantom reference."};
  const std::optional<Strength> strength = heap.strength_of(node);
  if (strength) return kByStrength.at(static_cast<size_t>(*strength));
  return "It is unreachable: no path in the dump leads to it from a GC root. It is garbage that "
         "was not yet collected, or something holds it that dumps omit.";
}

// Only strongly reachable objects are in the dominator tree.
std::string describe_size(const OpenHeap& heap, NodeId node) {
  const auto exact = [](uint64_t bytes) {
    const std::string rounded = format_bytes(static_cast<double>(bytes));
    return bytes < 1024 ? rounded : fmt::format("{} ({} bytes)", rounded, bytes);
  };
  const std::string own = "Its shallow size is " + exact(heap.graph.shallow_size(node));
  if (heap.tree.place_of(node) == 0) return own + ".";
  return fmt::format("{}, and it retains {}.", own, exact(heap.tree.retained_by(node)));
}

Listing list_text(const Graph& graph, NodeId node, const BrowserQuery& query) {
  constexpr size_t kPartLength = 32768;
  const size_t length = read_excerpt(graph, node, 0, 0).length;
  const auto make = [&](size_t part) {
    const Excerpt excerpt = read_excerpt(graph, node, part * kPartLength, kPartLength);
    const std::string extent =
        length <= kPartLength
            ? fmt::format("whole: {}", count_of(static_cast<int64_t>(length), "char"))
            : fmt::format("cut: chars {} to {} of {}", excerpt.begin + 1, excerpt.end, length);
    return BrowserRow{{{.value = "", .quote = excerpt.text, .remark = extent}}};
  };
  return list({.key = "text",
               .title = "Text",
               .if_empty = "It is empty.",
               .columns = {{"text"}},
               .page_size = 1},
              {(length + kPartLength - 1) / kPartLength, make}, query);
}

// kNull unless the edge leads from a map's entry to its value.
NodeId key_for(const Graph& graph, Edge edge) {
  const NodeId from = edge.from;
  if (follow_fields(graph, from, "value") != edge.to &&
      follow_fields(graph, from, "val") != edge.to)
    return kNull;
  const NodeId key = follow_fields(graph, from, "key");
  return key != kNull ? key : graph.referent(from);
}

Listing list_path(const OpenHeap& heap, NodeId node, const BrowserQuery& query) {
  constexpr size_t kMostSteps = 50'000;  // A linked list can have millions.
  std::vector<NodeId> path;
  for (NodeId step = node; step != kNull && path.size() < kMostSteps;
       step = heap.search.parent(step))
    path.push_back(step);
  std::ranges::reverse(path);
  const bool is_whole = heap.search.parent(path.front()) == kNull;
  const auto make = [&](size_t index) {
    const Edge edge{heap.search.parent(path[index]), path[index]};
    if (edge.from == kNull) {
      return BrowserRow{
          {{.value = heap.roots.describe(heap.roots.at(edge.to)), .remark = "GC root"},
           object_cell(heap, edge.to),
           {""}}};
    }
    const NodeId key = key_for(heap.graph, edge);
    return BrowserRow{{edge_cell(heap.graph, edge), object_cell(heap, edge.to),
                       key == kNull ? BrowserCell{""} : object_cell(heap, key)}};
  };
  return list({.key = "path",
               .title = "Path from a GC root",
               .explanation = is_whole ? ""
                                       : fmt::format("These are its last {} steps. Open the first "
                                                     "object to go on towards the root.",
                                                     kMostSteps),
               .columns = {{"through"}, {"object"}, {"map_key"}}},
              {path.size(), make}, query);
}

BrowserCell value_cell(const OpenHeap& heap, hprof::Type type, uint64_t value) {
  if (type != hprof::Type::kObject) return {primitive_text(type, value)};
  const NodeId node = heap.graph.find(value);
  if (value != 0 && node == kNull)
    return {.value = fmt::format("0x{:x}", value), .remark = "not in the dump"};
  return object_cell(heap, node);
}

Listing list_elements(const OpenHeap& heap, NodeId node, const BrowserQuery& query) {
  const hprof::ObjectRecord array = heap.graph.record(node);
  const auto make = [&](size_t index) {
    hprof::Cursor data = array.data;
    data.skip(index * hprof::size_of(array.element_type, data.id_size()));
    return BrowserRow{{{fmt::format("[{}]", index)},
                       value_cell(heap, array.element_type, read_value(data, array.element_type))}};
  };
  return list({.key = "fields", .title = "Elements", .columns = {{"index"}, {"value"}}},
              {array.length, make, {"index"}}, query);
}

Listing list_fields(const OpenHeap& heap, NodeId node, const BrowserQuery& query) {
  const Graph& graph = heap.graph;
  const ClassId represented = graph.class_at(node);
  std::vector<Field> fields;
  if (represented == kNoClass) {
    fields = instance_fields(graph, node);
    fields.push_back({.name = "<class>", .value = graph.type_of(node).record->address});
  } else {
    fields = graph.classes().statics(represented);
    fields.push_back(
        {.name = "<superclass>", .value = graph.classes()[represented].record->superclass});
    fields.push_back({.name = "<loader>", .value = graph.classes()[represented].record->loader});
  }
  const auto make = [&](size_t index) {
    const Field& field = fields[index];
    const Strength strength =
        field.name == "referent" ? graph.shape_of(node).referent_strength : Strength::kStrong;
    return BrowserRow{{{.value = std::string(field.name), .remark = std::string(mark_of(strength))},
                       value_cell(heap, field.type, field.value)}};
  };
  return list(
      {.key = "fields",
       .title = represented == kNoClass ? "Fields" : "Static fields",
       .columns = {{"name"}, {"value"}}},
      {.count = fields.size(),
       .make = make,
       .keys = {{"name", [&](size_t index) { return SortKey{.text = fields[index].name}; }}}},
      query);
}

// Walking further into a collection of millions would make its page slow.
constexpr size_t kMostListedEntries = 50'000;

Listing list_contents(const OpenHeap& heap, const Contents& contents, const BrowserQuery& query) {
  const auto make = [&](size_t index) {
    const Contents::Entry& entry = contents.entries[index];
    const BrowserCell key = object_cell(heap, key_of(heap.graph, entry));
    if (contents.is_map) return BrowserRow{{key, object_cell(heap, value_of(heap.graph, entry))}};
    return BrowserRow{{{fmt::format("[{}]", index)}, key}};
  };
  return list(
      {.key = "contents",
       .title = contents.is_map ? "Entries" : "Elements",
       .explanation = contents.size == contents.entries.size()
                          ? ""
                          : fmt::format("These are its first {}. Its fields lead to the rest.",
                                        contents.entries.size()),
       .if_empty = "It is empty.",
       .columns = contents.is_map ? std::vector<Column>{{"key"}, {"value"}}
                                  : std::vector<Column>{{"index"}, {"element"}}},
      {contents.entries.size(), make}, query);
}

Listing list_roots(const OpenHeap& heap, NodeId node, const BrowserQuery& query) {
  std::vector<const Origin*> origins;
  for (const Origin& origin : heap.roots.all()) {
    const bool is_told = !origins.empty() && origin.kind == Origin::Kind::kClass;
    if (origin.node == node && !is_told) origins.push_back(&origin);
  }
  const auto make = [&](size_t index) {
    const Origin& origin = *origins[index];
    const bool is_local = origin.kind == Origin::Kind::kStack && origin.thread != nullptr;
    if (!is_local) return BrowserRow{{{heap.roots.describe(origin)}, {""}}};
    return BrowserRow{
        {object_cell(heap, origin.thread->node),
         {origin.frame == nullptr ? "its stack" : "a local variable of " + origin.frame->text()}}};
  };
  return list(
      {.key = "roots", .title = "GC roots that refer to it", .columns = {{"root"}, {"through"}}},
      {origins.size(), make}, query);
}

// An object that refers to the node several times is listed as often, with its slots in turn.
uint32_t slot_of_referrer(const Graph& graph, std::span<const NodeId> sources, size_t index,
                          NodeId node) {
  auto earlier = static_cast<ptrdiff_t>(index) -
                 (std::ranges::lower_bound(sources, sources[index]) - sources.begin());
  const std::span<const NodeId> slots = graph.slots(sources[index]);
  const auto found =
      std::ranges::find_if(slots, [&](NodeId each) { return each == node && earlier-- == 0; });
  return static_cast<uint32_t>(found - slots.begin());
}

Listing list_referrers(const OpenHeap& heap, NodeId node, const BrowserQuery& query) {
  const std::span<const NodeId> sources = heap.referrers.of(node);
  const auto retained = [&](size_t index) {
    return static_cast<int64_t>(heap.tree.retained_by(sources[index]));
  };
  const auto make = [&](size_t index) {
    return BrowserRow{
        {object_cell(heap, sources[index]),
         slot_cell(heap.graph, sources[index], slot_of_referrer(heap.graph, sources, index, node)),
         {retained(index)}}};
  };
  return list(
      {.key = "referrers",
       .title = "Referrers",
       .explanation =
           heap.graph.class_at(node) == kNoClass ? "" : "Each of its instances keeps it alive too.",
       .if_empty = "No field or array refers to it.",
       .columns = {{"object"}, {"through"}, {"retained_bytes", Column::Kind::kBytes}}},
      {.count = sources.size(),
       .make = make,
       .keys = {{"object",
                 [&](size_t index) {
                   return SortKey{.text = heap.graph.type_of(sources[index]).name};
                 }},
                {"retained_bytes", [&](size_t index) { return SortKey{retained(index)}; }}}},
      query);
}

}  // namespace

BrowserPage object_page(OpenHeap& heap, NodeId node, const BrowserQuery& query) {
  const Graph& graph = heap.graph;
  BrowserPage page{views::node_name(graph, node),
                   {describe_reach(heap, node) + " " + describe_size(heap, node)}};
  if (const std::string preview = object_cell(heap, node).remark;
      !preview.empty() && !is_text(graph, node))
    page.heading += fmt::format(" ({})", preview);
  std::vector<Listing>& listings = page.listings;
  if (graph.shape_of(node).kind == Kind::kLoader) describe_loader(heap, graph.owner(node), page);
  if (is_text(graph, node)) listings.push_back(list_text(graph, node, query));
  if (const std::optional<Contents> contents = contents_of(graph, node, kMostListedEntries))
    listings.push_back(list_contents(heap, *contents, query));
  if (const Thread* thread = heap.roots.thread_at(node))
    listings.push_back(list_stack(heap, *thread, query));
  if (heap.strength_of(node)) listings.push_back(list_path(heap, node, query));
  listings.push_back(graph.type_of(node).element_size == 0 ? list_fields(heap, node, query)
                                                           : list_elements(heap, node, query));
  listings.push_back(list_referrers(heap, node, query));
  if (Listing roots = list_roots(heap, node, query); roots.total > 0)
    listings.push_back(std::move(roots));
  if (const DominatorTree::Place place = heap.tree.place_of(node); place != 0) {
    listings.push_back(list_by_size(
        heap, {.key = "dominated", .title = "What only it keeps alive", .if_empty = "Nothing."},
        heap.rankings.children_of(place), query));
  }
  return page;
}

}  // namespace leakloop::browser
