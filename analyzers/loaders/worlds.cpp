#include "analyzers/loaders/worlds.h"

namespace leakloop::loaders {

using namespace heap;

Worlds::Worlds(const Graph& graph, const Families& families)
    : graph_(graph),
      families_(families),
      is_old_(graph.loaders().size()),
      is_unsettled_(graph.loaders().size()) {}

pins::LeftoverId Worlds::at(NodeId node) const {
  return node == kNull ? pins::kNoLeftover : pins::LeftoverId{index_of(graph_.owner(node))};
}

pins::FamilyId Worlds::family_of(pins::LeftoverId world) const {
  const LoaderFamily* family = families_.of(loader_of(world));
  return family == nullptr ? pins::kNoFamily
                           : pins::FamilyId{static_cast<uint32_t>(family - families_.all().data())};
}

NodeId Worlds::head_of(pins::LeftoverId world) const {
  return graph_.loader(loader_of(world)).node;
}

// The way goes from an object to its class, and from a class to its loader.
NodeId Worlds::toward_head(NodeId node) const {
  const Shape& shape = graph_.shape_of(node);
  if (shape.kind == Kind::kLoader) return kNull;
  if (shape.kind != Kind::kClassObject) return shape.class_object;
  // In a damaged dump, a class may name anything as its loader.
  const NodeId loader = graph_.slots(node)[kLoaderSlot];
  return loader != kNull && graph_.shape_of(loader).kind == Kind::kLoader ? loader : kNull;
}

bool Worlds::is_settled(NodeId class_object) const {
  const LoaderId loader = graph_.owner(class_object);
  if (is_permanent(graph_, loader)) return true;
  const LoaderFamily* family = families_.of(loader);
  return family != nullptr && family->members.size() == 1 && !is_old(loader) &&
         !families_.is_stale(loader) && !is_unsettled_[index_of(loader)];
}

}  // namespace leakloop::loaders
