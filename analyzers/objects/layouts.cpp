#include "analyzers/objects/layouts.h"

#include <algorithm>
#include <array>

#include "support/regex.h"

namespace leakloop::objects {

using namespace heap;
using pins::Link;

namespace {

// Compilers put a local that a closure captures into one of these. The closure's field has its
// name.
bool is_box_of_a_local(const Link& link) {
  return link.name == "groovy.lang.Reference.value" ||
         link.name == "kotlin.jvm.internal.Ref$ObjectRef.element" ||
         link.name == "scala.runtime.ObjectRef.elem";
}

}  // namespace

bool is_inside(const Link& link) {
  return link.rank == Link::Rank::kInternal || link.name == "java.util.WeakHashMap$Entry.value";
}

bool Layouts::starts_route(Edge edge, const Link& link, bool follows_field) {
  if (graph_.class_at(edge.from) != kNoClass || link.name == pins::kSubgroups) return true;
  if (is_box_of_a_local(link)) return false;
  if (link.rank != Link::Rank::kContainer) return link.rank >= Link::Rank::kGenerated;
  static const RE2 kOfUtilities(R"(\.(?:utils?|collect\w*)\.)");
  const bool is_array = graph_.shape_of(edge.to).kind != Kind::kInstance;
  return !follows_field ||
         (!is_array && !of(edge.to).has_container_name && !partial_match(link.name, kOfUtilities));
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
    layout.has_own_fields = layout.has_own_fields || link.rank == Link::Rank::kOwn ||
                            link.rank == Link::Rank::kGenerated;
    layout.has_container_name = layout.has_container_name || link.rank == Link::Rank::kContainer;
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
