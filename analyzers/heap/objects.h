#pragma once

// Reads single objects by the names of their fields. What is missing reads as null or empty, so
// that one reader serves all JDKs.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzers/heap/graph.h"

namespace leakloop::heap {

// Follows reference fields, as in "ucp.path".
NodeId follow_fields(const Graph& graph, NodeId node, std::string_view dotted_names);

// What a static field of the newest class of that name refers to.
NodeId static_field(const Graph& graph, const std::string& class_name, std::string_view field);

// All fields of an instance, inherited ones last, with their raw values.
std::vector<Field> instance_fields(const Graph& graph, NodeId node);

// An integer or boolean field at the end of a chain such as "ucp.closed".
std::optional<int64_t> read_integer(const Graph& graph, NodeId node, std::string_view dotted_names);

// A part of a String or a char[]. Places count UTF-16 units, as Java's do.
struct Excerpt {
  std::string text;  // UTF-8.
  size_t begin = 0;
  size_t end = 0;
  size_t length = 0;      // Of the whole.
  bool is_wiped = false;  // All of the part is zero, as in a dump that was wiped for privacy.
};

// About `most` units from `first` on. A cut that would fall inside a character comes before it.
Excerpt read_excerpt(const Graph& graph, NodeId node, size_t first, size_t most);

// The first 1,000 units, with "..." if there are more. It is empty if they were wiped.
std::string read_string(const Graph& graph, NodeId node);

// The name of the static field that holds the constant. Unlike its own name, that survives wiping.
std::string_view enum_constant_name(const Graph& graph, NodeId node);

// The elements of an ArrayList or a Vector, without nulls.
std::vector<NodeId> list_elements(const Graph& graph, NodeId list);

// "java.util.ArrayList", or "class com.acme.Host" for a class object.
std::string describe_node(const Graph& graph, NodeId node);

// What a slot is called: "com.acme.Host.listeners", "[element]". kNoSlot is the edge to the class.
std::string slot_name(const Graph& graph, NodeId node, uint32_t slot);

// The class that declares the slot's field; kNoClass for an edge that is no field.
ClassId slot_declarer(const Graph& graph, NodeId node, uint32_t slot);

// The first slot from `first` on through which `edge.from` refers strongly to `edge.to`.
// An array has one slot for this purpose, and kNoSlot, the edge to the class, comes last.
std::optional<uint32_t> strong_slot_of(const Graph& graph, Edge edge, size_t first = 0);

}  // namespace leakloop::heap
