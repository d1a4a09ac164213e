#pragma once

// Reads a collection as a person thinks of it: a map as its keys and values, and a list, a set or a
// queue as its elements.

#include <optional>
#include <vector>

#include "analyzers/heap/graph.h"

namespace leakloop::browser {

struct Contents {
  // A node of the collection, whose fields are read only for the rows that are shown; or else what
  // an array has.
  struct Entry {
    heap::NodeId node = heap::kNull;
    heap::NodeId key = heap::kNull;
    heap::NodeId value = heap::kNull;
  };

  bool is_map = false;
  std::vector<Entry> entries;  // The first ones, in the order in which it is iterated.
  std::optional<size_t> size;  // Missing if it has more entries than these, and keeps no count.
};

// Nothing unless the object is a collection of the JDK, or a cache of Guava or Caffeine.
std::optional<Contents> contents_of(const heap::Graph& graph, heap::NodeId node, size_t most);

// An element of a list, a set or a queue counts as a key.
heap::NodeId key_of(const heap::Graph& graph, const Contents::Entry& entry);
heap::NodeId value_of(const heap::Graph& graph, const Contents::Entry& entry);

}  // namespace leakloop::browser
