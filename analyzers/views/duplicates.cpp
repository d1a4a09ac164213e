#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analyzers/loaders/families.h"
#include "analyzers/views/views.h"

namespace leakloop::views {

Tables duplicates(const heap::Graph& graph, size_t top) {
  std::vector<heap::LoaderId> all;
  all.reserve(graph.loaders().size());
  for (uint32_t index = 0; index < graph.loaders().size(); ++index)
    all.push_back(heap::LoaderId{index});
  const std::vector<DuplicateClass> found = loaders::duplicate_classes(graph, all, SIZE_MAX);

  const loaders::Families families(graph, /*pool_strays=*/false);
  std::map<std::string_view, std::set<std::string>> definers;
  for (const DuplicateClass& duplicate : found) definers[duplicate.name];
  for (const heap::LoaderId loader : all) {
    const loaders::LoaderFamily* family = families.of(loader);
    for (const heap::ClassId id : graph.loader(loader).classes) {
      const auto entry = definers.find(graph.classes()[id].name);
      if (entry == definers.end()) continue;
      entry->second.insert(family != nullptr ? family->name : loader_name(graph, loader));
    }
  }
  Table table{.key = "duplicates",
              .columns = {{"loaders", Column::Kind::kCount}, {"name"}, {"defined_by"}}};
  for (const DuplicateClass& duplicate : found) {
    table.rows.push_back({int64_t{duplicate.loaders}, duplicate.name,
                          fmt::to_string(fmt::join(definers[duplicate.name], "; "))});
  }
  table.keep_first(top);
  return {table};
}

}  // namespace leakloop::views
