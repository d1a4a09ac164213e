#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "analyzers/heap/names.h"
#include "analyzers/model/loader_types.h"
#include "analyzers/views/views.h"

namespace leakloop::views {
namespace {

using namespace heap;
using enum Column::Kind;

// The group of each class, and the groups' names. Classes of one name are one group.
struct Groups {
  std::vector<size_t> of_class;
  std::vector<std::string> names;
};

Groups make_groups(const ClassTable& classes, Grouping grouping,
                   const std::function<std::string(ClassId)>& loader_of) {
  Groups groups;
  boost::unordered_flat_map<std::string, size_t> indexes;
  for (uint32_t index = 0; index < classes.size(); ++index) {
    std::string name = classes[ClassId{index}].name;
    if (grouping == Grouping::kLoader) name = loader_of(ClassId{index});
    if (grouping == Grouping::kPackage) name = std::string(heap::package_of(name));
    if (name.empty()) name = "(no package)";
    const auto [entry, added] = indexes.try_emplace(name, groups.names.size());
    if (added) groups.names.push_back(std::move(name));
    groups.of_class.push_back(entry->second);
  }
  return groups;
}

// `retained` may be empty. Rows are ordered by the last size.
Tables tabulate(const Dump& dump, const Groups& groups, const std::vector<uint64_t>& retained,
                size_t top) {
  std::vector<ClassTotal> totals(groups.names.size());
  const std::vector<ClassTotal> by_class = count_objects(dump);
  for (size_t index = 0; index < by_class.size(); ++index) {
    totals[groups.of_class[index]].objects += by_class[index].objects;
    totals[groups.of_class[index]].bytes += by_class[index].bytes;
  }
  Table table{.key = "histogram", .columns = {{"instances", kCount}, {"shallow_bytes", kBytes}}};
  if (!retained.empty()) table.columns.push_back({"retained_bytes", kBytes});
  table.columns.push_back({"name"});
  for (size_t group = 0; group < totals.size(); ++group) {
    if (totals[group].objects == 0) continue;
    std::vector<Datum>& row = table.rows.emplace_back();
    row = {totals[group].objects, totals[group].bytes};
    if (!retained.empty()) row.emplace_back(static_cast<int64_t>(retained[group]));
    row.emplace_back(groups.names[group]);
  }
  const size_t size = table.columns.size() - 2;
  std::ranges::sort(table.rows, [&](const auto& a, const auto& b) {
    return std::tie(b[size], a.back()) < std::tie(a[size], b.back());
  });
  table.keep_first(top);
  return {table};
}

}  // namespace

Tables shallow_histogram(const Dump& dump, Grouping grouping, size_t top) {
  const auto loader_of = [&](ClassId id) {
    const hprof::Address loader = dump.classes()[id].record->loader;
    return loader == 0 ? std::string(kBootLoaderName) : fmt::format("loader @ 0x{:x}", loader);
  };
  return tabulate(dump, make_groups(dump.classes(), grouping, loader_of), {}, top);
}

Tables histogram(const Graph& graph, const DominatorTree& tree, Grouping grouping, size_t top) {
  std::map<LoaderId, std::string> names;
  const auto loader_of = [&](ClassId id) {
    std::string& name = names[graph.shape(id).loader];
    if (name.empty()) name = loader_name(graph, graph.shape(id).loader);
    return name;
  };
  const Groups groups = make_groups(graph.classes(), grouping, loader_of);
  const auto group_of = [&](NodeId node) {
    return groups.of_class[index_of(graph.class_of(node))];
  };
  return tabulate(graph.dump(), groups, tree.retained_by_group(groups.names.size(), group_of), top);
}

}  // namespace leakloop::views
