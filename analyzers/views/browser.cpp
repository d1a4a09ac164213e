#include "analyzers/views/browser.h"

#include <algorithm>
#include <bit>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

#include "analyzers/heap/edge_finder.h"
#include "analyzers/heap/objects.h"
#include "support/text.h"

namespace leakloop::views {
namespace {

using namespace heap;
using enum Column::Kind;

constexpr size_t kRows = 50;

// Fills the table with the rows of one page, of `total` in all.
template <class MakeRow>
Table paged(Table table, size_t total, size_t page, MakeRow make_row) {
  const size_t end = std::min(total, (page + 1) * kRows);
  for (size_t index = page * kRows; index < end; ++index) table.rows.push_back(make_row(index));
  table.left_out = static_cast<int64_t>(total - end);
  return table;
}

Table searched(const Table& table, const Browser::Query& query) {
  std::vector<const std::vector<Datum>*> found;
  const auto fits = [&](const Datum& datum) {
    const auto* text = std::get_if<std::string>(&datum);
    return text != nullptr &&
           (query.search.empty() || boost::algorithm::icontains(*text, query.search));
  };
  for (const std::vector<Datum>& row : table.rows) {
    if (std::ranges::any_of(row, fits)) found.push_back(&row);
  }
  return paged({table.key, table.title, table.columns}, found.size(), query.page,
               [&](size_t index) { return *found[index]; });
}

std::string primitive(hprof::Type type, uint64_t bits) {
  using enum hprof::Type;
  if (type == kBoolean) return bits == 0 ? "false" : "true";
  if (type == kFloat) return fmt::format("{}", std::bit_cast<float>(static_cast<uint32_t>(bits)));
  if (type == kDouble) return fmt::format("{}", std::bit_cast<double>(bits));
  return type == kChar ? std::to_string(bits) : std::to_string(signed_value(type, bits));
}

}  // namespace

Browser::Browser(const Dump& dump)
    : graph_(dump),
      roots_(graph_),
      tree_(graph_, roots_.nodes()),
      search_(graph_),
      trails_(graph_, roots_, search_, [this](LoaderId id) { return is_permanent(graph_, id); }),
      all_nodes_(all_nodes(graph_)) {
  roots_.explore(search_);
  for (const Strength strength : {Strength::kSoft, Strength::kFinal, Strength::kWeak})
    search_.follow(strength);
  prepared_ = {{"", summary(dump)},
               {"histogram", histogram(graph_, tree_, Grouping::kClass, SIZE_MAX)},
               {"loaders", loaders(graph_, tree_, SIZE_MAX)},
               {"duplicates", duplicates(graph_, SIZE_MAX)}};
}

std::optional<BrowserPage> Browser::page(const Query& query) {
  if (const auto prepared = prepared_.find(query.view); prepared != prepared_.end()) {
    BrowserPage page{query.view.empty() ? "summary" : query.view, {}, !query.view.empty()};
    for (const Table& table : prepared->second) page.tables.push_back(searched(table, query));
    return page;
  }
  if (query.view == "dominators") return BrowserPage{"dominator tree", {dominated_by(0, query)}};
  if (query.view == "class") return BrowserPage{query.name, {instances(query)}};
  const NodeId node = graph_.find(std::strtoull(query.name.c_str(), nullptr, 16));
  if (query.view != "object" || node == kNull) return std::nullopt;
  return BrowserPage{describe(node), object(node, query)};
}

// Ends in the address, by which a page links to it.
std::string Browser::describe(NodeId node) const {
  constexpr size_t kMostLength = 200;
  if (node == kNull) return "null";
  if (graph_.type_of(node).name != "java.lang.String") return node_name(graph_, node);
  return fmt::format("\"{}\" {}", read_string(graph_, node).substr(0, kMostLength),
                     node_name(graph_, node));
}

Table Browser::instances(const Query& query) const {
  const std::vector<NodeId> all =
      instances_of(graph_, [&](const std::string& name) { return name == query.name; });
  return paged({"instances", "Instances", {{"retained_bytes", kBytes}, {"object"}}}, all.size(),
               query.page, [&](size_t index) {
                 const NodeId node = all[index];
                 return std::vector<Datum>{static_cast<int64_t>(tree_.retained_by(node)),
                                           describe(node)};
               });
}

Table Browser::dominated_by(DominatorTree::Place place, const Query& query) const {
  const std::vector<DominatorTree::Place> children =
      tree_.largest_children(place, (query.page + 1) * kRows);
  return paged({"dominated",
                place == 0 ? "" : "What only it keeps alive",
                {{"retained_bytes", kBytes}, {"object"}}},
               tree_.child_count(place), query.page, [&](size_t index) {
                 return std::vector<Datum>{static_cast<int64_t>(tree_.retained(children[index])),
                                           describe(tree_.node(children[index]))};
               });
}

Table Browser::fields(NodeId node, size_t page) const {
  const Table empty{"fields", "Fields", {{"name"}, {"value"}}};
  const auto row = [&](std::string name, hprof::Type type, uint64_t value) {
    return std::vector<Datum>{std::move(name), type == hprof::Type::kObject
                                                   ? describe(graph_.find(value))
                                                   : primitive(type, value)};
  };
  if (graph_.type_of(node).element_size != 0) {
    const hprof::ObjectRecord array = graph_.record(node);
    return paged(empty, array.length, page, [&](size_t index) {
      hprof::Cursor data = array.data;
      data.skip(index * hprof::size_of(array.element_type, data.id_size()));
      return row(fmt::format("[{}]", index), array.element_type,
                 read_value(data, array.element_type));
    });
  }
  const ClassId represented = graph_.class_at(node);
  std::vector<Field> all = represented == kNoClass ? instance_fields(graph_, node)
                                                   : graph_.classes().statics(represented);
  const hprof::ClassRecord& record =
      graph_.classes()[represented == kNoClass ? graph_.class_of(node) : represented].record;
  all.push_back(represented == kNoClass ? Field{.name = "<class>", .value = record.address}
                                        : Field{.name = "<loader>", .value = record.loader});
  return paged(empty, all.size(), page, [&](size_t index) {
    return row(std::string(all[index].name), all[index].type, all[index].value);
  });
}

Table Browser::referrers(NodeId node, size_t page) {
  Bitmap wanted(graph_.node_limit());
  wanted.set(node);
  std::vector<Edge> edges = EdgeFinder(graph_).between(all_nodes_, wanted);
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
  return paged({"referrers", "Strong referrers", {{"through"}, {"object"}}}, edges.size(), page,
               [&](size_t index) {
                 return std::vector<Datum>{trails_.link_of(edges[index]).name,
                                           describe(edges[index].from)};
               });
}

Table Browser::path(NodeId node) {
  Table table{"path", "Path from a GC root", {{"through"}, {"object"}}};
  if (!search_.reached(node)) return table;
  const leaks::Trail trail = trails_.trail_to(node);
  table.rows.push_back({roots_.describe(trail.origin), describe(trail.origin.node)});
  for (const leaks::Hop& hop : trail.hops) {
    table.rows.push_back(
        {hop.link->name + (hop.repeats > 1 ? fmt::format(" x{}", hop.repeats) : ""),
         describe(hop.edge.to)});
  }
  return table;
}

Tables Browser::object(NodeId node, const Query& query) {
  Table sizes{"sizes", "", {{"shallow_bytes", kBytes}, {"retained_bytes", kBytes}}};
  sizes.rows.push_back({static_cast<int64_t>(graph_.shallow_size(node)),
                        static_cast<int64_t>(tree_.retained_by(node))});
  Tables tables{sizes, path(node), fields(node, query.page), referrers(node, query.page)};
  if (tree_.place_of(node) != 0) tables.push_back(dominated_by(tree_.place_of(node), query));
  return tables;
}

}  // namespace leakloop::views
