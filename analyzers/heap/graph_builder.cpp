// Builds a Graph in two passes over the objects, each on all cores.
//  1. Numbering marks each object's address in a bitmap, and counts the words that the rows of each
//     chunk will need. An object's id is then the rank of its bit.
//  2. Linking writes each object's row: its class, and the ids of what it refers to.
// The invariant is that each chunk's place among the rows is fixed before linking starts. So the
// threads write without locks, and the graph is the same for any number of them.

#include <algorithm>
#include <array>
#include <mutex>
#include <numeric>

#include <boost/container/small_vector.hpp>

#include "analyzers/heap/graph.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/progress.h"

namespace leakloop::heap {
namespace {

using hprof::Address;
using hprof::ObjectRecord;

constexpr size_t kChunksPerTask = 64;
constexpr size_t kMostWords = UINT32_MAX;

// Stores the nodes of addresses a while after it was given them, so that the look-ups, which
// each miss the cache, overlap.
class DelayedResolver {
 public:
  explicit DelayedResolver(const AddressIndex& index) : index_(index) {}

  void resolve(Address address, NodeId& destination) {
    if (address == 0) return;  // Slots start out null.
    Pending& pending = ring_[count_++ % ring_.size()];
    finish(pending);
    pending = {index_.locate(address), &destination};
    index_.prefetch(pending.position);
  }

  void flush() {
    for (const Pending& pending : ring_) finish(pending);
  }

 private:
  struct Pending {
    AddressIndex::Position position = 0;
    NodeId* destination = nullptr;
  };

  void finish(const Pending& pending) {
    if (pending.destination != nullptr) *pending.destination = index_.node_at(pending.position);
  }

  const AddressIndex& index_;
  std::array<Pending, 64> ring_{};
  size_t count_ = 0;
};

auto class_slots(const hprof::ClassRecord& record) {
  boost::container::small_vector<Address, 32> slots{record.superclass, record.loader,
                                                    record.signers, record.protection_domain};
  for (hprof::Cursor statics = record.statics; !statics.done();) {
    statics.id();
    const hprof::Type type = read_type(statics);
    const uint64_t value = read_value(statics, type);
    if (type == hprof::Type::kObject) slots.push_back(value);
  }
  return slots;
}

}  // namespace

class GraphBuilder {
 public:
  explicit GraphBuilder(Graph& graph)
      : graph_(graph), catalog_(graph.dump().catalog()), classes_(graph.classes()) {}

  void build() {
    const RecordCounts& counts = catalog_.counts;
    check_fits(static_cast<size_t>(counts.instances + 2 * counts.object_arrays +
                                   2 * counts.primitive_arrays));
    graph_.addresses_ = AddressIndex(catalog_);
    const size_t class_words = number_classes();
    number_objects();
    const size_t words = graph_.chunk_starts_.back() + class_words;
    check_fits(words);
    row_starts_ = FlatArray<uint32_t>(graph_.addresses_.finish() + 1);
    graph_.rows_ = FlatArray<uint32_t>(words);
    make_shapes();
    list_loaders();
    link_all();
    graph_.row_starts_ = RowStarts(std::move(row_starts_));
    place_landmarks();
    for (const hprof::RootRecord& record : catalog_.roots) {
      if (const NodeId node = graph_.find(record.address)) graph_.roots_.push_back({node, record});
    }
  }

 private:
  void check_fits(size_t words) const {
    if (words <= kMostWords) return;
    throw InputError("{}: too large: objects, arrays and references may number {} together",
                     graph_.dump().name(), kMostWords);
  }

  template <class Visit>
  void for_each_recorded_class(Visit visit) const {
    for (uint32_t index = 0; index < classes_.size(); ++index) {
      const hprof::ClassRecord& record = *classes_[ClassId{index}].record;
      if (record.offset != 0) visit(ClassId{index}, record);
    }
  }

  // Returns how many words their rows take.
  size_t number_classes() {
    size_t words = 0;
    AddressIndex::Writer writer(graph_.addresses_);
    for_each_recorded_class([&](ClassId id, const hprof::ClassRecord& record) {
      writer.add(record.address, record.offset);
      defined_by_[record.loader].push_back(id);
      words += 4 + kFirstStaticSlot + classes_[id].static_slot_count;
    });
    writer.flush();
    return words;
  }

  std::span<const ClassId> defined_by(Address loader) const {
    const auto found = defined_by_.find(loader);
    if (found == defined_by_.end()) return {};
    return found->second;
  }

  size_t row_words(const ObjectRecord& object, const JavaClass& type) {
    if (type.kind == Kind::kInstance) return 1 + type.slots.size();
    if (type.kind == Kind::kObjectArray) return 2 + size_t{object.length};
    if (type.kind == Kind::kPrimitiveArray) return 2;
    const std::scoped_lock lock(mutex_);
    loader_addresses_.push_back(object.address);
    return 2 + type.slots.size() + defined_by(object.address).size();
  }

  // For now, the start of the next chunk gets only the number of words that this one's rows take.
  [[gnu::flatten]] void number_chunks(size_t begin, size_t end) {
    AddressIndex::Writer writer(graph_.addresses_);
    ClassFinder finder(classes_);
    for (size_t chunk = begin; chunk < end; ++chunk) {
      size_t words = 0;
      for_each_object(catalog_.chunks[chunk], [&](const ObjectRecord& object) {
        writer.add(object.address, object.offset);
        words += row_words(object, classes_[finder.of(object)]);
      });
      graph_.chunk_starts_[chunk + 1] = words;
    }
    writer.flush();
  }

  void number_objects() {
    const size_t chunks = catalog_.chunks.size();
    std::vector<size_t>& starts = graph_.chunk_starts_;
    starts.resize(chunks + 1);
    parallel_for_pieces(chunks, kChunksPerTask, [&](size_t, size_t begin, size_t end) {
      number_chunks(begin, end);
      report_progress("indexing", end, chunks);
    });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
  }

  void make_shapes() {
    constexpr size_t kClassesPerTask = 16384;
    graph_.shapes_.resize(classes_.size());
    parallel_for_pieces(classes_.size(), kClassesPerTask, [&](size_t, size_t begin, size_t end) {
      for (size_t index = begin; index < end; ++index) {
        const JavaClass& type = classes_.all()[index];
        graph_.shapes_[index] = {.class_object = graph_.find(type.record->address),
                                 .slot_count = static_cast<uint32_t>(type.slots.size()),
                                 .referent_slot = type.referent_slot,
                                 .kind = type.kind,
                                 .referent_strength = type.referent_strength};
      }
    });
  }

  void list_loaders() {
    loader_addresses_.push_back(0);
    for (const auto& [address, classes] : defined_by_) loader_addresses_.push_back(address);
    std::ranges::sort(loader_addresses_);
    const auto repeated = std::ranges::unique(loader_addresses_);
    loader_addresses_.erase(repeated.begin(), repeated.end());

    for (const Address address : loader_addresses_) {
      const auto id = LoaderId(graph_.loaders_.size());
      const std::span<const ClassId> defined = defined_by(address);
      graph_.loaders_.push_back({graph_.find(address), {defined.begin(), defined.end()}});
      graph_.loaders_by_node_.emplace(graph_.loaders_.back().node, id);
      for (const ClassId type : defined) graph_.shapes_[index_of(type)].loader = id;
    }
  }

  void link_classes() {
    size_t word = graph_.chunk_starts_.back();
    for_each_recorded_class([&](ClassId id, const hprof::ClassRecord& record) {
      const NodeId node = graph_.shape(id).class_object;
      const auto slots = class_slots(record);
      row_starts_[node] = word;
      graph_.rows_[word++] = index_of(classes_.class_objects());
      graph_.rows_[word++] = slots.size();
      for (const Address address : slots) graph_.rows_[word++] = graph_.find(address);
      graph_.rows_[word++] = index_of(id);
      graph_.rows_[word++] = classes_[id].class_object_size;
    });
  }

  // Returns the word after the row.
  size_t link(const ObjectRecord& object, ClassId id, size_t word, DelayedResolver& resolver) {
    FlatArray<uint32_t>& rows = graph_.rows_;
    const JavaClass& type = classes_[id];
    rows[word++] = index_of(id);
    hprof::Cursor data = object.data;
    if (type.element_size != 0) {
      rows[word++] = object.length;
      while (type.kind == Kind::kObjectArray && !data.done()) {
        resolver.resolve(data.id(), rows[word++]);
      }
      return word;
    }

    std::span<const ClassId> defined;
    if (type.kind == Kind::kLoader) {
      defined = defined_by(object.address);
      rows[word++] = type.slots.size() + defined.size();
    }
    // The class table has checked that the record is as long as these offsets need.
    const char* fields = data.bytes(data.left()).data();
    for (const Slot& slot : type.slots) {
      resolver.resolve(hprof::load_address(fields + slot.offset, data.id_size()), rows[word++]);
    }
    for (const ClassId defined_class : defined) {
      const bool is_kept = classes_[defined_class].is_kept_by_loader;
      rows[word++] = is_kept ? graph_.shape(defined_class).class_object : kNull;
    }
    return word;
  }

  [[gnu::flatten]] void link_chunks(size_t begin, size_t end) {
    DelayedResolver resolver(graph_.addresses_);
    ClassFinder finder(classes_);
    size_t word = graph_.chunk_starts_[begin];
    for (size_t chunk = begin; chunk < end; ++chunk) {
      NodeRange nodes{.begin = static_cast<NodeId>(row_starts_.size())};
      for_each_object(catalog_.chunks[chunk], [&](const ObjectRecord& object) {
        const NodeId node = graph_.find(object.address);
        nodes = {std::min(nodes.begin, node), std::max(nodes.end, node + 1)};
        row_starts_[node] = word;
        word = link(object, finder.of(object), word, resolver);
      });
      if (nodes.end != kNull) graph_.chunk_nodes_[chunk] = nodes;
    }
    resolver.flush();
  }

  // The classes are one task beside those for the objects.
  void link_all() {
    const size_t chunks = catalog_.chunks.size();
    graph_.chunk_nodes_.resize(chunks);
    parallel_for(1 + piece_count(chunks, kChunksPerTask), [&](size_t task) {
      if (task == 0) return link_classes();
      const size_t begin = (task - 1) * kChunksPerTask;
      const size_t end = std::min(begin + kChunksPerTask, chunks);
      link_chunks(begin, end);
      report_progress("linking", end, chunks);
    });
  }

  void place_landmarks() {
    for (size_t node = 0; node < graph_.node_limit(); node += Graph::kLandmarkSpacing) {
      graph_.landmarks_.push_back(graph_.row_starts_[node]);
    }
    graph_.landmarks_.push_back(graph_.chunk_starts_.back());
  }

  Graph& graph_;
  const hprof::Catalog& catalog_;
  const ClassTable& classes_;
  boost::unordered_flat_map<Address, std::vector<ClassId>> defined_by_;
  FlatArray<uint32_t> row_starts_;  // The graph gets them packed, once all are known.
  std::mutex mutex_;
  std::vector<Address> loader_addresses_;
};

Graph::Graph(const Dump& dump) : dump_(dump) {
  try {
    GraphBuilder(*this).build();
  } catch (const hprof::Damage& damage) {
    dump.reject(damage);
  }
}

}  // namespace leakloop::heap
