#pragma once

// Checks in the dump that the keys which code will remove are those of the entries that are held.

#include <set>
#include <string>
#include <variant>

#include "analyzers/limits/holder.h"
#include "analyzers/limits/survey.h"

namespace leakloop::limits {

// Strings and boxed numbers are compared by their values, and all else by identity.
class Keys {
 public:
  explicit Keys(const heap::Graph& graph) : graph_(graph) {}

  // Adds an object and what its fields hold, down to `depth` levels below it.
  void add(heap::NodeId object, int depth);

  // Whether nearly each entry of the holder that leads to a loader is among them.
  bool cover(const Holder& holder) const;

 private:
  using Key = std::variant<heap::NodeId, int64_t, std::string>;

  Key key_of(heap::NodeId object) const;

  const heap::Graph& graph_;
  std::set<Key> keys_;
};

// Whether a method that adds takes the key to remove from a queue that lacks the holder's keys.
bool evicts_other_keys(const Values& values, const Holder& holder, const Survey& survey);

}  // namespace leakloop::limits
