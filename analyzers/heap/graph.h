#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "analyzers/heap/address_index.h"
#include "analyzers/heap/dump.h"
#include "analyzers/heap/row_starts.h"
#include "support/flat_array.h"

namespace leakloop::heap {

// The part of a class that searches need, packed to stay in the cache.
struct Shape {
  NodeId class_object = kNull;
  LoaderId loader = kBootLoader;
  uint32_t slot_count = 0;
  uint32_t referent_slot = kNoSlot;
  Kind kind = Kind::kInstance;
  Strength referent_strength = Strength::kStrong;
};

struct Loader {
  NodeId node = kNull;  // Null for the boot loader, and for one whose record is missing.
  std::vector<ClassId> classes;
};

struct Root {
  NodeId node = kNull;
  hprof::RootRecord record;
};

struct NodeRange {
  NodeId begin = kNull;
  NodeId end = kNull;
};

// The first slots of a class object; its static reference fields follow.
enum ClassSlot : uint8_t {
  kSuperclassSlot,
  kLoaderSlot,
  kSignersSlot,
  kProtectionDomainSlot,
  kFirstStaticSlot,
};

// The objects of a dump and the references between them, in two flat arrays.
//
// Each node has a row of 32-bit words: its class; then its length, unless it is a plain instance;
// then one slot for each reference, null or not. A loader's slots are its fields, and then the
// classes that it defined. A class object's row ends with the class that it stands for, and with
// its size. A node also refers to its class's object, which takes no slot.
class Graph {
 public:
  // `dump` must outlive the graph.
  explicit Graph(const Dump& dump);

  const Dump& dump() const { return dump_; }
  const ClassTable& classes() const { return dump_.classes(); }
  const std::vector<Root>& roots() const { return roots_; }
  const std::vector<Loader>& loaders() const { return loaders_; }
  const Loader& loader(LoaderId id) const { return loaders_[index_of(id)]; }

  // One more than the highest node.
  size_t node_limit() const { return row_starts_.size(); }
  size_t edge_limit() const { return rows_.size(); }
  NodeId find(hprof::Address address) const { return addresses_.find(address); }
  hprof::Address address_of(NodeId node) const { return addresses_.address_of(node); }

  ClassId class_of(NodeId node) const { return ClassId{*row(node)}; }
  const JavaClass& type_of(NodeId node) const { return classes()[class_of(node)]; }
  const Shape& shape(ClassId id) const { return shapes_[index_of(id)]; }
  const Shape& shape_of(NodeId node) const { return shape(class_of(node)); }

  std::span<const NodeId> slots(NodeId node) const {
    const uint32_t* words = row(node);
    const Shape& shape = shapes_[words[0]];
    if (shape.kind == Kind::kInstance) return {words + 1, shape.slot_count};
    return {words + 2, shape.kind == Kind::kPrimitiveArray ? 0 : words[1]};
  }

  // Visits what the node holds strongly, its class included. Some targets are kNull.
  template <class Visit>
  void for_each_strong(NodeId node, Visit visit) const {
    const Shape& shape = shape_of(node);
    const std::span<const NodeId> targets = slots(node);
    for (size_t slot = 0; slot < targets.size(); ++slot) {
      if (slot != shape.referent_slot) visit(targets[slot]);
    }
    visit(shape.class_object);
  }

  // kNull unless the node is a java.lang.ref.Reference that is not cleared.
  NodeId referent(NodeId node) const {
    const uint32_t slot = shape_of(node).referent_slot;
    return slot == kNoSlot ? kNull : slots(node)[slot];
  }

  // The loader whose world the node is part of: a loader, its classes and their instances.
  LoaderId owner(NodeId node) const {
    const Shape& shape = shape_of(node);
    if (shape.kind == Kind::kLoader) return loaders_by_node_.at(node);
    return shape.kind == Kind::kClassObject ? this->shape(class_at(node)).loader : shape.loader;
  }

  // The class that a class object stands for; kNoClass for any other node.
  ClassId class_at(NodeId node) const {
    const bool is_class = node != kNull && class_of(node) == classes().class_objects();
    return is_class ? ClassId{after_slots(node)[0]} : kNoClass;
  }

  // The node's size in the JVM, as far as a dump lets one estimate it.
  uint64_t shallow_size(NodeId node) const;

  // The record of an instance or an array.
  hprof::ObjectRecord record(NodeId node) const;

  // The rows of one chunk of the file as plain numbers, and a range that has all of its nodes.
  size_t chunk_count() const { return chunk_nodes_.size(); }
  std::span<const uint32_t> rows_of_chunk(size_t chunk) const {
    return rows_.span().first(chunk_starts_[chunk + 1]).subspan(chunk_starts_[chunk]);
  }
  NodeRange nodes_around_chunk(size_t chunk) const { return chunk_nodes_[chunk]; }

  // Ask for the first a while before the second, and for that a while before the slots.
  [[gnu::always_inline]] void prefetch_start(NodeId node) const { row_starts_.prefetch(node); }
  [[gnu::always_inline]] void prefetch_row(NodeId node) const { prefetch_words(row_starts_[node]); }

  // Does both, for a walk through `nodes` that has come to `index`.
  static constexpr size_t kLookAhead = 16;
  [[gnu::always_inline]] void prefetch_ahead(std::span<const NodeId> nodes, size_t index) const {
    if (index + 2 * kLookAhead < nodes.size()) prefetch_start(nodes[index + 2 * kLookAhead]);
    if (index + kLookAhead < nodes.size()) prefetch_row(nodes[index + kLookAhead]);
  }

  // For a walk that cannot look ahead: asks for the row where it probably is, so that the two
  // misses overlap. Objects are mostly dumped in the order of their addresses.
  [[gnu::always_inline]] void prefetch_soon(NodeId node) const {
    prefetch_start(node);
    const size_t first = landmarks_[node / kLandmarkSpacing];
    const size_t span = landmarks_[node / kLandmarkSpacing + 1] - first;
    prefetch_words(first + span * (node % kLandmarkSpacing) / kLandmarkSpacing);
  }

 private:
  friend class GraphBuilder;

  static constexpr size_t kLandmarkSpacing = 1024;

  const uint32_t* row(NodeId node) const { return &rows_[row_starts_[node]]; }

  const uint32_t* after_slots(NodeId class_object) const {
    return row(class_object) + 2 + row(class_object)[1];
  }

  [[gnu::always_inline]] void prefetch_words(size_t start) const {
    rows_.prefetch(std::min(start, rows_.size()));
    rows_.prefetch(std::min(start + 3, rows_.size()));  // A row may straddle two cache lines.
  }

  const Dump& dump_;
  AddressIndex addresses_;
  RowStarts row_starts_;
  FlatArray<uint32_t> rows_;          // In the order of the file, and the classes last.
  std::vector<size_t> chunk_starts_;  // Where each chunk's rows start.
  std::vector<NodeRange> chunk_nodes_;
  std::vector<uint32_t> landmarks_;  // Where the rows of evenly spaced nodes start.
  std::vector<Shape> shapes_;
  std::vector<Root> roots_;
  std::vector<Loader> loaders_;
  boost::unordered_flat_map<NodeId, LoaderId> loaders_by_node_;
};

}  // namespace leakloop::heap
