#pragma once

// A thread or a loader that a fixture or a cache still has is not left behind, however many there
// are. The JVM itself refers to every thread, so plain reachability cannot tell.

#include <map>
#include <span>
#include <vector>

#include "analyzers/objects/live_heap.h"

namespace leakloop::suite {

// Follows the references by which an object owns another. Each call goes on from the ones before.
class Ownership {
 public:
  // It never enters a node in `barred`, unless it is told to start there.
  Ownership(objects::LiveHeap& heap, Bitmap barred);

  // From objects, which lead to no static field; or from the JVM's classes and older threads.
  void follow_contents(std::span<const heap::NodeId> starts);
  void follow_roots(int64_t newest_older_thread);

  bool owns(heap::NodeId node) const { return reached_.test(node); }

  // It also owns the threads of a pool that it owns, and a thread that works for one of its
  // objects.
  bool owns_thread(heap::NodeId thread) const;

  int64_t bytes() const { return bytes_; }

 private:
  void follow(std::vector<heap::NodeId> next, bool enters_classes);
  bool may_enter(heap::NodeId node) const;
  bool can_own_thread(heap::NodeId node);

  objects::LiveHeap& heap_;
  Bitmap barred_;
  Bitmap passive_classes_;
  Bitmap threads_;
  Bitmap listed_threads_;  // That a collection which it owns has.
  std::map<heap::NodeId, int> threads_by_employer_;
  Bitmap reached_;
  int64_t bytes_ = 0;
};

}  // namespace leakloop::suite
