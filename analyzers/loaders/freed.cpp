#include "analyzers/loaders/freed.h"

#include <algorithm>
#include <mutex>

#include "analyzers/heap/flood.h"
#include "support/parallel.h"

namespace leakloop::loaders {
namespace {

using namespace heap;

void count_freed(const Graph& graph, const Families& families, const Bitmap& freed,
                 std::span<const pins::Dependents> dependents, Family& family) {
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
  for (const pins::Dependents& each : dependents)
    family.freed_bytes += freed.test(each.owner) ? each.bytes : 0;
}

}  // namespace

// Each family takes a flood. They go from the largest to the smallest, and each starts from what
// is reached without entering it or a smaller one, so that a large world is not flooded again and
// again.
void measure_freed(const Graph& graph, const Families& families, const pins::Reach& reach,
                   std::span<const std::vector<LoaderId>> old_loaders, std::span<Family> found) {
  std::vector<std::pair<size_t, size_t>> by_size;
  for (size_t index = 0; index < old_loaders.size(); ++index) {
    size_t classes = 0;
    for (const LoaderId loader : old_loaders[index]) classes += graph.loader(loader).classes.size();
    if (!old_loaders[index].empty()) by_size.emplace_back(classes, index);
  }
  std::ranges::sort(by_size);
  Flood start(graph, reach.outside, reach.entries);
  while (!by_size.empty()) {
    const size_t index = by_size.back().second;
    by_size.pop_back();
    Flood cut = start;
    cut.spread(old_loaders[index]);
    count_freed(graph, families, reach.strong.without(cut.passed()), reach.dependents,
                found[index]);
    if (by_size.empty()) break;
    std::vector<LoaderId> of_smaller_families;
    for (const auto& [classes, smaller] : by_size)
      std::ranges::copy(old_loaders[smaller], std::back_inserter(of_smaller_families));
    start.spread(of_smaller_families);
  }
}

}  // namespace leakloop::loaders
