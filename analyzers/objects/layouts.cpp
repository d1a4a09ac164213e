#include "analyzers/objects/layouts.h"

#include <algorithm>
#include <array>

namespace leakloop::objects {

using namespace heap;
using pins::Link;

bool is_inside(const Link& link) {
  return link.rank == Link::Rank::kInternal || link.name == "java.util.WeakHashMap$Entry.value";
}

bool is_own(const Link& link) {
  return link.rank == Link::Rank::kOwn || link.rank == Link::Rank::kGenerated;
}

Layout Layouts::lay_out(NodeId node) {
  constexpr std::array<std::string_view, 5> kValueFields{"value", "val", "item", "element",
                                                         "referent"};
  const JavaClass& type = graph_.type_of(node);
  if (type.kind == Kind::kClassObject) return {.has_own_fields = true};
  if (type.kind == Kind::kObjectArray || type.kind == Kind::kPrimitiveArray)
    return {.is_collection = true};
  Layout layout{.has_own_fields = type.kind == Kind::kLoader};
  for (uint32_t slot = 0; slot < type.slots.size(); ++slot) {
    const Link& link = *layout.links.emplace_back(&trails_.link_at(node, slot));
    layout.has_own_fields = layout.has_own_fields || is_own(link);
    if (!is_inside(link)) continue;
    layout.is_collection = true;
    const std::string_view field = std::string_view(link.name).substr(link.name.rfind('.') + 1);
    if (field == "key") layout.key_slot = slot;
    if (std::ranges::count(kValueFields, field) > 0) layout.value_slot = slot;
  }
  layout.is_collection = layout.is_collection && !layout.is_node();
  return layout;
}

}  // namespace leakloop::objects
