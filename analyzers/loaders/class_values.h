#pragma once

// HotSpot does not dump the instance fields of class objects, so every ClassValueMap looks
// unreferenced, whether it belongs to a class that lives on or to one that is garbage.

#include <functional>
#include <vector>

#include "analyzers/loaders/families.h"
#include "support/bitmap.h"

namespace leakloop::loaders {

struct ClassValueEvidence {
  const Bitmap& outside;    // Strongly reachable without entering an old loader's world.
  const Bitmap& explained;  // Reachable over strong, soft and finalizer references.
  std::function<bool(heap::LoaderId)> is_old;
};

// The maps that must belong to a class that lives on, and that hold an old loader.
std::vector<heap::NodeId> infer_class_value_roots(const heap::Graph& graph,
                                                  const Families& families,
                                                  const ClassValueEvidence& evidence);

}  // namespace leakloop::loaders
