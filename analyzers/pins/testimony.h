#pragma once

// What the witness has left in a dump: for each object that it saw being made and that is still
// alive, the stack that made it. harness/witness/agent describes the array.

#include <span>
#include <vector>

#include "analyzers/model/frame.h"
#include "analyzers/pins/trail.h"

namespace leakloop::pins {

// The objects behind a suspect that may be made anew when its pin grows, the most telling first. A
// map's node is made by the very `put`, where its value may be far older.
using NewParts = std::vector<heap::NodeId>;

// Whether its instances are made by the very call that stores something.
bool is_entry_class(std::string_view name);

NewParts new_parts_on(const heap::Graph& graph, std::span<const Hop> hops);

// An executor tells more than the thread that it started.
NewParts new_parts_of_thread(heap::NodeId thread, heap::NodeId pool);

class Testimony {
 public:
  explicit Testimony(const heap::Graph& graph);

  std::vector<heap::NodeId> objects() const;

  struct Sighting {
    heap::NodeId object = heap::kNull;
    std::vector<Frame> stack;  // Empty if none of the parts was seen.
  };

  // Of the most telling part that was seen at all, the stack that made the most.
  Sighting likeliest_among(std::span<const NewParts> all) const;

 private:
  const heap::Graph& graph_;
  boost::unordered_flat_map<heap::NodeId, heap::NodeId> stacks_;  // Each is a String.
};

// Lines of "Lcom/acme/Shop;", a method, a file and a line number, with tabs in between.
std::vector<Frame> parse_witnessed_stack(std::string_view text);

}  // namespace leakloop::pins
