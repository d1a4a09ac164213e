#include "analyzers/heap/census.h"

#include <algorithm>
#include <mutex>

#include "support/parallel.h"

namespace leakloop::heap {

std::vector<ClassTotal> count_objects(const Dump& dump) {
  const ClassTable& classes = dump.classes();
  const std::vector<hprof::Cursor>& chunks = dump.catalog().chunks;
  std::vector<ClassTotal> totals(classes.size());
  std::mutex mutex;
  const size_t piece_size = chunks.size() / (8 * size_t{thread_count()}) + 1;
  try {
    parallel_for_pieces(chunks.size(), piece_size, [&](size_t, size_t begin, size_t end) {
      std::vector<ClassTotal> own(classes.size());
      ClassFinder finder(classes);
      for (const hprof::Cursor& chunk : std::span(chunks).subspan(begin, end - begin)) {
        for_each_object(chunk, [&](const hprof::ObjectRecord& object) {
          const ClassId id = finder.of(object);
          ++own[index_of(id)].objects;
          own[index_of(id)].bytes += static_cast<int64_t>(classes[id].shallow_size(object.length));
        });
      }
      const std::scoped_lock lock(mutex);
      for (size_t index = 0; index < own.size(); ++index) {
        totals[index].objects += own[index].objects;
        totals[index].bytes += own[index].bytes;
      }
    });
  } catch (const hprof::Damage& damage) {
    dump.reject(damage);
  }
  ClassTotal& class_objects = totals[index_of(classes.class_objects())];
  for (uint32_t index = 0; index < classes.size(); ++index) {
    if (classes[ClassId{index}].record->address == 0) continue;
    ++class_objects.objects;
    class_objects.bytes += static_cast<int64_t>(classes[ClassId{index}].class_object_size);
  }
  return totals;
}

std::vector<NodeId> instances_of(const Graph& graph,
                                 const std::function<bool(const std::string&)>& is_wanted) {
  std::vector<uint8_t> wanted;
  for (const JavaClass& type : graph.classes().all())
    wanted.push_back(is_wanted(type.name) ? 1 : 0);
  std::vector<NodeId> instances;
  for (NodeId node = 1; node < graph.node_limit(); ++node) {
    if (wanted[index_of(graph.class_of(node))] != 0) instances.push_back(node);
  }
  return instances;
}

}  // namespace leakloop::heap
