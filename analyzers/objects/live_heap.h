#pragma once

// The strongly held objects of a dump, without those of old loaders, each with one path to it. The
// paths are chosen so that a holder gets the same one in every dump of a JVM.

#include <map>
#include <span>
#include <vector>

#include "analyzers/objects/layouts.h"

namespace leakloop::objects {

struct LiveHeap {
  LiveHeap(const heap::Graph& graph, std::span<const heap::LoaderId> old_loaders);
  LiveHeap(const LiveHeap&) = delete;
  LiveHeap& operator=(const LiveHeap&) = delete;

  const heap::Graph& graph;
  std::span<const heap::LoaderId> old_loaders;
  heap::Roots roots;
  heap::Search search;
  pins::TrailFinder trails;
  Layouts layouts;
  std::vector<const heap::Thread*> threads;
  std::map<heap::NodeId, const heap::Origin*> starts;  // Of the paths.
  Bitmap nodes;
  Bitmap toward_old_loaders;  // Whatever holds one belongs to that loader's finding.
};

// Whether the frame runs code from outside the JDK.
bool is_own_code(const heap::Graph& graph, const heap::StackFrame& frame);

}  // namespace leakloop::objects
