#pragma once

// The holder is the collection or array at which the paths to different things part.

#include <optional>
#include <set>
#include <vector>

#include "analyzers/limits/collections.h"

namespace leakloop::limits {

struct Holder {
  struct Entry {
    heap::NodeId node = heap::kNull;  // The part of the collection that stands for the entry.
    heap::NodeId key = heap::kNull;
    heap::NodeId value = heap::kNull;  // The object by which a path leaves the collection.
  };

  // The collection and its wrappers, the outermost first; or just the array.
  std::vector<heap::NodeId> objects;
  std::vector<Step> approach;  // From the start of a path to the holder. The last is its field.
  std::vector<Step> beyond;    // Each field by which some entry leads on to what it holds.
  std::set<heap::ClassId> entry_classes;
  std::vector<Entry> entries;  // Those that the paths go through.

  bool starts_firmly = false;
  bool is_in_collection = false;       // Its owner is an entry of another collection.
  bool has_inner_collections = false;  // Some entry holds its thing only through one.
  bool has_shared_entries = false;     // One entry holds several things of a family.
  bool is_keyed_by_held = false;       // For each thing, there is a key that is a part of it.

  heap::NodeId head() const { return objects.front(); }
  heap::NodeId owner() const { return approach.empty() ? heap::kNull : approach.back().edge.from; }
};

// Nothing if the paths share no collection, or if a single path has several to choose from.
std::optional<Holder> find_holder(const heap::Graph& graph, Collections& collections,
                                  const Question& question);

// Notes what each entry leads to, to tell whether one leads to several things of a family.
class Sharing {
 public:
  void add(heap::NodeId entry, const Path& path);
  bool is_shared() const { return is_shared_; }

 private:
  std::map<std::pair<heap::NodeId, uint32_t>, uint32_t> held_;
  bool is_shared_ = false;
};

}  // namespace leakloop::limits
