#pragma once

#include <map>
#include <string>
#include <vector>

#include "analyzers/heap/graph.h"
#include "analyzers/heap/search.h"
#include "analyzers/model/out_of_memory.h"

namespace leakloop::heap {

struct StackFrame : Frame {
  ClassId declarer = kNoClass;
};

struct Thread {
  NodeId node = kNull;
  int64_t id = 0;
  std::string name;
  std::vector<StackFrame> frames;  // Innermost first.
  std::vector<NodeId> locals;      // What its frames refer to.

  // If the JVM dumps for that error, it puts the error's constructor on top of the thread's stack.
  bool ran_out_of_memory() const {
    return !frames.empty() && frames.front().method == "java.lang.OutOfMemoryError.<init>";
  }
};

// Where a path starts.
struct Origin {
  enum class Kind : uint8_t { kClass, kThread, kStack, kJniGlobal, kClassValueMap, kOther };

  Kind kind = Kind::kOther;
  NodeId node = kNull;
  const Thread* thread = nullptr;
  const StackFrame* frame = nullptr;
};

// The GC roots of a graph, as a person thinks of them.
class Roots {
 public:
  explicit Roots(const Graph& graph);
  Roots(const Roots&) = delete;
  Roots& operator=(const Roots&) = delete;

  // Makes a root of a ClassValueMap: the field of Class that holds it is not in the dump.
  void add_class_value_map(NodeId map);

  const std::vector<Origin>& all() const { return origins_; }

  std::vector<NodeId> nodes() const;

  // The most telling of the roots at this node.
  const Origin& at(NodeId node) const { return origins_[first_by_node_.at(node)]; }

  // Null unless the node is a live thread.
  const Thread* thread_at(NodeId node) const;

  // Null unless the dump was written on an OutOfMemoryError.
  const Thread* thread_out_of_memory() const;

  // Whether the threads' names are all blank, as after a tool has zeroed a dump's strings.
  bool are_names_wiped() const;

  // Explores from all roots. Statics and threads come first: a path from a stack says less.
  void explore(Search& search) const;

  std::string describe(const Origin& origin) const;

 private:
  void read_threads();
  void add(const Origin& origin);
  Origin origin_of(const Root& root) const;

  const Graph& graph_;
  std::map<uint32_t, Thread> threads_;  // By serial number.
  boost::unordered_flat_map<NodeId, const Thread*> threads_by_node_;
  std::vector<Origin> origins_;
  boost::unordered_flat_map<NodeId, size_t> first_by_node_;
};

// The boot, platform and application loaders, which never unload.
bool is_permanent(const Graph& graph, LoaderId loader);

}  // namespace leakloop::heap
