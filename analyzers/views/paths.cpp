#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "analyzers/model/result.h"
#include "analyzers/pins/trail.h"
#include "analyzers/views/views.h"
#include "support/error.h"
#include "support/text.h"

namespace leakloop::views {
namespace {

using namespace heap;

// Beyond this many objects, an even sample of them is traced.
constexpr size_t kMostTraced = 100000;

// Paths that start alike share their start.
class PathTree {
 public:
  void add(const std::string& root, const std::vector<PathStep>& steps) {
    size_t branch = enter(0, root);
    for (const PathStep& step : steps)
      branch = enter(branch, fmt::format("{}  ({})", step.via, step.to));
  }

  void fill(Table& table, size_t top) const {
    struct Waiting {
      const std::string* label;
      size_t branch;
      int64_t depth;
    };
    for (std::vector<Waiting> stack{{nullptr, 0, -1}}; !stack.empty();) {
      const Waiting next = stack.back();
      stack.pop_back();
      if (next.label != nullptr)
        table.rows.push_back({next.depth, branches_[next.branch].objects, *next.label});
      std::vector<Waiting> children;
      for (const auto& [label, child] : branches_[next.branch].children) {
        children.push_back({&label, child, next.depth + 1});
      }
      std::ranges::stable_sort(children, std::greater(), [&](const Waiting& child) {
        return branches_[child.branch].objects;
      });
      const size_t shown = std::min(top, children.size());
      table.left_out += static_cast<int64_t>(children.size() - shown);
      for (size_t index = shown; index-- > 0;) stack.push_back(children[index]);
    }
  }

 private:
  struct Branch {
    int64_t objects = 0;
    std::map<std::string, size_t> children;
  };

  size_t enter(size_t parent, const std::string& label) {
    const size_t child =
        branches_[parent].children.try_emplace(label, branches_.size()).first->second;
    if (child == branches_.size()) branches_.emplace_back();
    ++branches_[child].objects;
    return child;
  }

  std::vector<Branch> branches_{1};
};

std::vector<NodeId> instances_matching(const Graph& graph, const std::string& glob) {
  const auto fits = [&](const std::string& name) { return matches_any({&glob, 1}, name, name); };
  if (std::ranges::none_of(graph.classes().all(), fits, &JavaClass::name)) {
    throw InputError("{}: has no class {}; `leakloop inspect DUMP histogram` lists them",
                     graph.dump().name(), glob);
  }
  return instances_of(graph, fits);
}

}  // namespace

Tables paths(const Graph& graph, const Roots& roots, const std::string& class_glob,
             std::span<const Strength> followed, size_t top) {
  std::vector<NodeId> instances = instances_matching(graph, class_glob);
  Search search(graph);
  for (const Strength strength : followed) search.follow(strength);
  roots.explore(search);
  const size_t total = instances.size();
  std::erase_if(instances, [&](NodeId node) { return !search.reached(node); });

  pins::TrailFinder trails(graph, roots, search,
                           [&](NodeId type) { return is_permanent(graph, graph.owner(type)); });
  PathTree tree;
  const size_t traced = std::min(instances.size(), kMostTraced);
  for (size_t index = 0; index < traced; ++index) {
    const pins::Trail trail = trails.trail_to(instances[index * instances.size() / traced]);
    tree.add(roots.describe(trail.origin), steps_of(graph, trail));
  }
  Table table{
      .key = "paths",
      .title = fmt::format("{}: {} of {} reached{}", class_glob, instances.size(),
                           count_of(static_cast<int64_t>(total), "object"),
                           traced < instances.size() ? fmt::format("; {} traced", traced) : ""),
      .columns = {{"depth", Column::Kind::kDepth}, {"objects", Column::Kind::kCount}, {"step"}}};
  tree.fill(table, top);
  return {table};
}

}  // namespace leakloop::views
