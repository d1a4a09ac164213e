#include "analyzers/leaks/cost.h"

#include <algorithm>
#include <mutex>

#include "analyzers/heap/objects.h"
#include "support/parallel.h"

namespace leakloop::leaks {
namespace {

using namespace heap;

void count_freed(const Graph& graph, const Families& families, const Bitmap& freed,
                 std::span<const WeakValue> weak_values, Family& family) {
  constexpr size_t kPieceSize = 65536;
  std::mutex mutex;
  parallel_for_pieces(graph.node_limit(), kPieceSize, [&](size_t, size_t begin, size_t end) {
    Family part;
    freed.for_each(begin, end, [&](NodeId node) {
      const Kind kind = graph.shape_of(node).kind;
      part.freed_bytes += static_cast<int64_t>(graph.shallow_size(node));
      if (kind == Kind::kLoader && families.of(graph.owner(node)) != nullptr) ++part.freed_loaders;
      if (kind != Kind::kClassObject) return;
      const Kind defined = graph.shape(graph.class_at(node)).kind;
      if (defined != Kind::kObjectArray && defined != Kind::kPrimitiveArray) ++part.freed_classes;
    });
    const std::scoped_lock lock(mutex);
    family.freed_bytes += part.freed_bytes;
    family.freed_loaders += part.freed_loaders;
    family.freed_classes += part.freed_classes;
  });
  for (const WeakValue& value : weak_values)
    family.freed_bytes += freed.test(value.key) ? value.bytes : 0;
}

}  // namespace

std::vector<WeakValue> find_weak_values(const Graph& graph, const Search& search,
                                        Severance severance, const Reach& reach) {
  const ClassId entry_class = graph.classes().first_named("java.util.WeakHashMap$Entry");
  std::vector<Edge> values;
  for (const NodeId entry : search.unfollowed(Strength::kWeak)) {
    if (graph.class_of(entry) != entry_class || !reach.outside.test(entry)) continue;
    const NodeId key = graph.referent(entry);
    if (reach.outside.test(key) || !reach.strong.test(key)) continue;
    values.push_back({entry, follow_fields(graph, entry, "value")});
    severance.cut(values.back());
  }
  severance.settle();

  std::vector<WeakValue> found;
  Bitmap counted(values.empty() ? 0 : graph.node_limit());
  for (const Edge value : values) {
    int64_t bytes = 0;
    severance.for_each_below(value.to, [&](NodeId node) {
      if (!severance.is_lost(node) || counted.test(node)) return false;
      counted.set(node);
      bytes += static_cast<int64_t>(graph.shallow_size(node));
      return true;
    });
    if (bytes > 0) found.push_back({graph.referent(value.from), bytes});
  }
  return found;
}

// Each family takes a search. They go from the largest to the smallest, and each starts from what
// is reached without entering it or a smaller one, so that a large world is not searched again and
// again.
void measure_freed(const Graph& graph, const Families& families, const Reach& reach,
                   std::span<const std::vector<LoaderId>> suspects, std::span<Family> found) {
  std::vector<std::pair<size_t, size_t>> by_size;
  for (size_t index = 0; index < suspects.size(); ++index) {
    size_t classes = 0;
    for (const LoaderId loader : suspects[index]) classes += graph.loader(loader).classes.size();
    if (!suspects[index].empty()) by_size.emplace_back(classes, index);
  }
  std::ranges::sort(by_size);
  Bitmap passed = reach.outside;
  std::vector<Edge> entries = reach.entries;
  while (!by_size.empty()) {
    const size_t index = by_size.back().second;
    by_size.pop_back();
    {
      Search cut(graph, passed);
      for (const LoaderId loader : suspects[index]) cut.gate(loader);
      cut.explore(entries);
      count_freed(graph, families, reach.strong.without(cut.passed()), reach.weak_values,
                  found[index]);
    }
    if (by_size.empty()) break;
    Search onward(graph, passed);
    for (const auto& [classes, smaller] : by_size) {
      for (const LoaderId loader : suspects[smaller]) onward.gate(loader);
    }
    onward.explore(entries);
    passed = onward.passed();
    entries = onward.parked_entries();
  }
}

}  // namespace leakloop::leaks
