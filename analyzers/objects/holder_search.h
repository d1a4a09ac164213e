#pragma once

// Finds what holds some given objects, such as the instances of tests that have finished.

#include <functional>
#include <set>
#include <string_view>
#include <vector>

#include "analyzers/limits/inquiry.h"
#include "analyzers/objects/blame.h"

namespace leakloop::objects {

class HolderSearch {
 public:
  // No path goes through a class that `is_ignored`, be it by an instance, a static or a frame.
  using ClassFilter = std::function<bool(std::string_view name)>;

  HolderSearch(LiveHeap& heap, std::span<const heap::NodeId> objects, ClassFilter is_ignored);

  // What is strongly reachable without passing one of the objects.
  const Bitmap& outside() const { return outside_; }

  struct Found {
    Blame blame;  // Its pin lacks only its sites.
    std::vector<heap::NodeId> objects;
    heap::NodeId holder = heap::kNull;  // What the suspect refers to; or a thread.
  };

  // Those that hold the most come first. Threads that have `ended` hold nothing.
  std::vector<Found> find(limits::Inquiry& inquiry, const std::set<heap::NodeId>& ended = {});

 private:
  std::vector<pins::Diagnosis> diagnose(const pins::Leftovers& leftovers,
                                        const std::set<heap::NodeId>& ended);
  bool is_ignored(const heap::Origin& origin) const;
  const heap::Thread* thread_to_end(const pins::Diagnosis& diagnosis) const;
  Blame blame_threads_of(std::span<const pins::Diagnosis* const> diagnoses);
  int64_t bytes_kept_by(std::span<const heap::NodeId> objects) const;

  LiveHeap& heap_;
  ClassFilter is_ignored_;
  Bitmap objects_;
  Bitmap ignored_;
  heap::Search search_;
  pins::TrailFinder trails_;
  Bitmap outside_;
};

}  // namespace leakloop::objects
