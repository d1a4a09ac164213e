#include "analyzers/browser/contents.h"

#include <algorithm>
#include <map>

#include "analyzers/heap/objects.h"
#include "analyzers/limits/collections.h"
#include "support/text.h"

namespace leakloop::browser {
namespace {

using namespace heap;
using FieldNames = std::initializer_list<std::string_view>;

NodeId first_set_among(const Graph& graph, NodeId node, FieldNames fields) {
  for (const std::string_view field : fields) {
    if (const NodeId value = follow_fields(graph, node, field)) return value;
  }
  return kNull;
}

// Collections are told by their fields, which stay the same over many classes and JDKs. The links
// in a dump cannot be trusted to end, so every walk takes a limited number of steps.
class ContentsReader {
 public:
  ContentsReader(const Graph& graph, size_t most) : graph_(graph), most_(most) {}

  std::optional<Contents> read(NodeId outermost) {
    if (!limits::Collections(graph_).is_whole(outermost)) return std::nullopt;
    const NodeId node = unwrapped(outermost);
    if (is_range(node)) return std::nullopt;
    if (!read_links(node) && !read_tree(node) && !read_tables(node) && !read_array(node) &&
        !read_fields(node))
      return std::nullopt;
    contents_.is_map = contents_.is_map && !is_set_;
    if (contents_.entries.size() <= most_) {
      contents_.size = contents_.entries.size();
      return contents_;
    }
    contents_.entries.resize(most_);
    const bool keeps_count = !has(node, "head") || has(node, "table") || has(node, "count");
    if (keeps_count)
      contents_.size = std::max(most_, static_cast<size_t>(limits::size_of(graph_, node)));
    return contents_;
  }

 private:
  // A view of a part of a list or a map has all of that in its fields.
  bool is_range(NodeId node) const {
    const std::string& name = graph_.type_of(node).name;
    return contains(name, "SubList") || contains(name, "SubMap");
  }

  NodeId unwrapped(NodeId node) {
    constexpr int kMostWrappers = 5;
    for (int left = kMostWrappers; left > 0 && !is_range(node); --left) {
      const NodeId inner = first_set_among(
          graph_, node, {"m", "map", "c", "al", "q", "localCache", "cache", "data"});
      if (inner == kNull || !limits::Collections(graph_).is_whole(inner)) break;
      const std::string& name = graph_.type_of(node).name;
      is_set_ = is_set_ || (contains(name, "Set") && !contains(name, "EntrySet"));
      node = inner;
    }
    return node;
  }

  // The slot of a reference field; kNoSlot if the object has none of that name.
  uint32_t slot_of(NodeId node, std::string_view field) {
    const auto [known, is_new] = slots_.try_emplace({graph_.class_of(node), field}, kNoSlot);
    const std::vector<Slot>& slots = graph_.type_of(node).slots;
    for (uint32_t slot = 0; is_new && slot < slots.size(); ++slot) {
      if (graph_.dump().catalog().name(slots[slot].name) == field) known->second = slot;
    }
    return known->second;
  }

  bool has(NodeId node, std::string_view field) {
    return node != kNull && slot_of(node, field) != kNoSlot;
  }
  NodeId at(NodeId node, std::string_view field) {
    return has(node, field) ? graph_.slots(node)[slot_of(node, field)] : kNull;
  }
  bool wants_more() { return contents_.entries.size() <= most_ && ++steps_ < 3 * most_; }

  // A queue may start with a node that stands for no element.
  void add_chain(NodeId node, std::string_view link, bool skips_empty = false) {
    for (; node != kNull && wants_more(); node = at(node, link)) {
      if (!skips_empty || at(node, "item") != kNull || at(node, "key") != kNull)
        contents_.entries.push_back({node});
      contents_.is_map = !has(node, "item");
    }
  }

  bool read_links(NodeId node) {
    if (has(node, "first")) {
      add_chain(at(node, "first"), "next");
    } else if (const NodeId head = at(node, "head"); has(head, "after")) {
      add_chain(head, "after");
    } else if (has(node, "head")) {
      add_chain(has(head, "node") ? at(head, "node") : head, "next", /*skips_empty=*/true);
    }
    return has(node, "first") || has(node, "head");
  }

  bool read_tree(NodeId map) {
    contents_.is_map = has(map, "root");
    std::vector<NodeId> above;
    for (NodeId node = at(map, "root"); (node != kNull || !above.empty()) && wants_more();) {
      if (node != kNull) {
        above.push_back(std::exchange(node, at(node, "left")));
        continue;
      }
      contents_.entries.push_back({above.back()});
      node = at(above.back(), "right");
      above.pop_back();
    }
    return contents_.is_map;
  }

  bool read_tables(NodeId map) {
    const NodeId segments = at(map, "segments");
    if (limits::is_array(graph_, segments)) {
      for (const NodeId segment : graph_.slots(segments))
        add_buckets(first_set_among(graph_, segment, {"table.array", "table"}));
    } else if (const std::string& name = graph_.type_of(map).name;
               name.ends_with(".IdentityHashMap") || name.ends_with("$MapN")) {
      add_pairs(at(map, "table"));
    } else {
      add_buckets(at(map, "table"));
    }
    return contents_.is_map = segments != kNull || has(map, "table");
  }

  void add_buckets(NodeId table) {
    if (!limits::is_array(graph_, table)) return;
    for (const NodeId bucket : graph_.slots(table)) {
      if (contents_.entries.size() > most_) return;
      // A bucket may also be the head of a tree, or a mark that the table is being enlarged.
      if (bucket != kNull && !has(bucket, "nextTable"))
        add_chain(has(bucket, "first") ? at(bucket, "first") : bucket, "next");
    }
  }

  void add_pairs(NodeId table) {
    if (!limits::is_array(graph_, table)) return;
    const std::span<const NodeId> slots = graph_.slots(table);
    for (size_t index = 0; index + 1 < slots.size() && contents_.entries.size() <= most_;
         index += 2) {
      if (slots[index] != kNull)
        contents_.entries.push_back({kNull, slots[index], slots[index + 1]});
    }
  }

  // A list may have nulls among its elements. A queue has none, and may start anywhere in its
  // array.
  bool read_array(NodeId node) {
    const NodeId array =
        first_set_among(graph_, node, {"elementData", "elements", "array", "queue", "items", "a"});
    if (!limits::is_array(graph_, array)) return false;
    const std::span<const NodeId> slots = graph_.slots(array);
    const auto number = [&](std::string_view one, std::string_view other) {
      const std::optional<int64_t> value = read_integer(graph_, node, one);
      return static_cast<size_t>(value.value_or(read_integer(graph_, node, other).value_or(0)));
    };
    const bool is_list = has(node, "elementData");
    const size_t length =
        is_list ? std::min(slots.size(), number("size", "elementCount")) : slots.size();
    const size_t start = number("head", "takeIndex");
    for (size_t index = 0; index < length && contents_.entries.size() <= most_; ++index) {
      const NodeId element = slots[(start + index) % slots.size()];
      if (is_list || element != kNull) contents_.entries.push_back({kNull, element});
    }
    return true;
  }

  // The smallest unchangeable collections have a field for each entry. A spare one holds a marker.
  bool read_fields(NodeId node) {
    const NodeId key = first_set_among(graph_, node, {"k0", "k"});
    contents_.is_map = key != kNull;
    if (contents_.is_map)
      contents_.entries.push_back({kNull, key, first_set_among(graph_, node, {"v0", "v"})});
    for (const std::string_view field : {"element", "e0", "e1"}) {
      const NodeId element = at(node, field);
      if (element != kNull && (field != "e1" || graph_.type_of(element).name != "java.lang.Object"))
        contents_.entries.push_back({kNull, element});
    }
    return !contents_.entries.empty();
  }

  const Graph& graph_;
  size_t most_;
  size_t steps_ = 0;
  bool is_set_ = false;  // Then the values of the map inside it mean nothing.
  std::map<std::pair<ClassId, std::string_view>, uint32_t> slots_;
  Contents contents_;
};

}  // namespace

std::optional<Contents> contents_of(const Graph& graph, NodeId node, size_t most) {
  return ContentsReader(graph, most).read(node);
}

NodeId key_of(const Graph& graph, const Contents::Entry& entry) {
  return entry.node == kNull ? entry.key
                             : first_set_among(graph, entry.node, {"item", "key", "referent"});
}

// Caffeine's map has nodes of its own as its values.
NodeId value_of(const Graph& graph, const Contents::Entry& entry) {
  if (entry.node == kNull) return entry.value;
  const NodeId value =
      first_set_among(graph, entry.node, {"value", "val", "valueReference.referent"});
  const bool is_wrapped = value != kNull && contains(graph.type_of(value).name, ".caffeine.cache.");
  return is_wrapped ? follow_fields(graph, value, "value") : value;
}

}  // namespace leakloop::browser
