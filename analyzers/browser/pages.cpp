#include "analyzers/browser/pages.h"

#include <fmt/format.h>

#include "analyzers/browser/cells.h"

namespace leakloop::browser {
namespace {

using namespace heap;

constexpr const char* kRetained =
    "An object's shallow bytes are its own. Its retained bytes are those of all that only it keeps "
    "alive, by strong references, itself included.";

BrowserPage findings_page(const OpenHeap& heap, const BrowserQuery& query) {
  const auto make = [&](size_t index) {
    return BrowserRow{{{heap.summary.rows[index][0]}, {heap.summary.rows[index][1]}}};
  };
  Listing summary{.key = "summary",
                  .title = "This dump",
                  .explanation = heap.summary.title,
                  .columns = heap.summary.columns};
  if (heap.run) {
    summary.explanation += fmt::format(", taken of {} after iteration {}", heap.run->dump.target,
                                       heap.run->dump.iteration);
  }
  return {.heading = "Findings",
          .listings = {list(summary, {heap.summary.rows.size(), make}, query)},
          .analysis = heap.run ? nullptr : &heap.examined.analysis,
          .run = heap.run ? &heap.run->result : nullptr};
}

BrowserPage table_of_classes(std::string heading, std::string explanation, Listing listing) {
  listing.explanation = std::move(explanation);
  return {.heading = std::move(heading), .is_searchable = true, .listings = {std::move(listing)}};
}

BrowserPage histogram_page(const OpenHeap& heap, const BrowserQuery& query) {
  return table_of_classes("Classes",
                          "Classes of one name are one row, whichever loaders defined them. The "
                          "sizes are those of all their instances together. Only an instance that "
                          "is strongly reachable retains anything.",
                          list_classes(heap.histogram, "retained_bytes", query));
}

BrowserPage duplicates_page(const OpenHeap& heap, const BrowserQuery& query) {
  return table_of_classes("Duplicate classes",
                          "Several loaders define each of these. Many copies of one class are a "
                          "sign of old generations.",
                          list_classes(heap.duplicates, "loaders", query));
}

Listing list_definitions(const OpenHeap& heap, std::vector<ClassId> classes,
                         const BrowserQuery& query) {
  const Graph& graph = heap.graph;
  std::erase_if(classes, [&](ClassId id) { return graph.shape(id).class_object == kNull; });
  const auto make = [&](size_t index) {
    const Shape& shape = graph.shape(classes[index]);
    const NodeId loader = graph.loader(shape.loader).node;
    return BrowserRow{{object_cell(heap, shape.class_object),
                       loader == kNull ? BrowserCell{views::loader_name(graph, shape.loader)}
                                       : object_cell(heap, loader)}};
  };
  return list({.key = "definitions",
               .title = "Definitions",
               .explanation = "Each has static fields of its own.",
               .columns = {{"class"}, {"loader"}},
               .page_size = 10},
              {classes.size(), make}, query);
}

std::optional<BrowserPage> class_page(const OpenHeap& heap, const BrowserQuery& query) {
  const Rankings::Namesakes* found = heap.rankings.named(query.parameter("name"));
  if (found == nullptr) return std::nullopt;
  return BrowserPage{
      .heading = query.parameter("name"),
      .listings = {
          list_by_size(
              heap, {.key = "instances", .title = "Instances", .if_empty = "It has no instances."},
              found->instances, query),
          list_definitions(heap, found->classes, query)}};
}

// Without a node, it is the top of the tree.
BrowserPage dominators_page(OpenHeap& heap, NodeId node, const BrowserQuery& query) {
  const DominatorTree::Place place = node == kNull ? 0 : heap.tree.place_of(node);
  const bool is_in_tree = node == kNull || place != 0;
  return {.heading = node == kNull
                         ? "Dominator tree"
                         : "What only " + views::node_name(heap.graph, node) + " keeps alive",
          .paragraphs = {kRetained, "Below an object stand those that only it keeps alive."},
          .listings = {list_by_size(
              heap, {.key = "dominated"},
              is_in_tree ? heap.rankings.children_of(place) : std::span<const NodeId>(), query)}};
}

std::optional<BrowserPage> page_at_path(OpenHeap& heap, const BrowserQuery& query) {
  const std::string name = query.parameter("name");
  const NodeId node = heap.graph.find(std::strtoull(name.c_str(), nullptr, 16));
  if (query.view.empty()) return findings_page(heap, query);
  if (query.view == "loaders") return loaders_page(heap, query);
  if (query.view == "threads") return threads_page(heap, query);
  if (query.view == "histogram") return histogram_page(heap, query);
  if (query.view == "duplicates") return duplicates_page(heap, query);
  if (query.view == "class") return class_page(heap, query);
  if (query.view == "dominators" && (name.empty() || node != kNull))
    return dominators_page(heap, node, query);
  if (query.view == "object" && node != kNull) return object_page(heap, node, query);
  return std::nullopt;
}

}  // namespace

std::optional<BrowserPage> page_for(OpenHeap& heap, const BrowserQuery& query) {
  std::optional<BrowserPage> page = page_at_path(heap, query);
  if (!page) return page;
  page->link_to = [&graph = heap.graph](NodeId node) { return link_to(graph, node); };
  page->damage = heap.graph.dump().catalog().damage;
  return page;
}

}  // namespace leakloop::browser
