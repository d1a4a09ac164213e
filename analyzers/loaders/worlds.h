#pragma once

#include <vector>

#include "analyzers/loaders/families.h"
#include "analyzers/pins/diagnosis.h"

namespace leakloop::loaders {

// A world has the number of its loader.
inline heap::LoaderId loader_of(pins::LeftoverId world) {
  return heap::LoaderId{static_cast<uint32_t>(world)};
}

inline heap::LoaderId loader_of(const pins::Diagnosis& diagnosis) {
  return loader_of(diagnosis.leftover);
}

// Presents loaders to the tracer. A loader's world is the loader, its classes and their instances.
// An object keeps its class alive and a class its loader, so a world goes away as a whole.
class Worlds : public pins::Leftovers {
 public:
  Worlds(const heap::Graph& graph, const Families& families);

  bool is_old(heap::LoaderId loader) const { return is_old_[index_of(loader)]; }
  void set_old(heap::LoaderId loader, bool is_old) { is_old_[index_of(loader)] = is_old; }

  // Says that a loader has turned out not to be strongly held, so that it is not there to stay.
  void unsettle(heap::LoaderId loader) { is_unsettled_[index_of(loader)] = true; }

  pins::LeftoverId at(heap::NodeId node) const override;
  bool is_old(pins::LeftoverId world) const override { return is_old(loader_of(world)); }
  pins::FamilyId family_of(pins::LeftoverId world) const override;  // Its index in Families::all.
  heap::NodeId head_of(pins::LeftoverId world) const override;
  heap::NodeId toward_head(heap::NodeId node) const override;
  bool is_settled(heap::NodeId class_object) const override;

 private:
  const heap::Graph& graph_;
  const Families& families_;
  std::vector<bool> is_old_;
  std::vector<bool> is_unsettled_;
};

}  // namespace leakloop::loaders
