#pragma once

// What a dump shows of the collections of the JDK and of well-known libraries.

#include <map>
#include <optional>
#include <vector>

#include "analyzers/limits/path.h"

namespace leakloop::limits {

// The steps [begin, end) of a path that lie inside one collection or array, with its wrappers.
struct Passage {
  size_t begin = 0;
  size_t end = 0;
};

class Collections {
 public:
  explicit Collections(const heap::Graph& graph) : graph_(graph) {}

  std::vector<Passage> passages_of(const Path& path);

  // Whether the object is a collection itself, and no array, node or entry of one.
  bool is_whole(heap::NodeId node) { return sort_of(graph_.class_of(node)) == Sort::kWhole; }

 private:
  enum class Sort : uint8_t { kOther, kWhole, kPart };

  Sort sort_of(heap::ClassId id);
  bool is_inside(const Step& step);

  const heap::Graph& graph_;
  std::map<heap::ClassId, Sort> sorts_;
};

// Whether the class itself, and not only an ancestor, is part of such a collection.
bool is_collection_class(const heap::Graph& graph, heap::ClassId id);

bool is_array(const heap::Graph& graph, heap::NodeId node);

// An integer field, or the value of the AtomicInteger or AtomicLong in a field.
std::optional<int64_t> count_in(const heap::Graph& graph, heap::NodeId node,
                                std::string_view field);

// The number of entries of a collection or an array. Zero if unknown.
int64_t size_of(const heap::Graph& graph, heap::NodeId collection);

}  // namespace leakloop::limits
