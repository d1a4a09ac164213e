#pragma once

// How objects and values read in a listing.

#include <span>

#include "analyzers/browser/listing.h"
#include "analyzers/browser/open_heap.h"

namespace leakloop::browser {

BrowserLink link_to(const heap::Graph& graph, heap::NodeId node, std::string view = "object");

bool is_text(const heap::Graph& graph, heap::NodeId node);

// The object's name and link; and the start of its text, its name, its value or its size.
BrowserCell object_cell(const OpenHeap& heap, heap::NodeId node);

// As Java source would have it.
std::string primitive_text(hprof::Type type, uint64_t bits);

// "soft reference"; empty for a strong one.
std::string_view mark_of(heap::Strength strength);

// Empty unless the thread threw the OutOfMemoryError.
std::string mark_of(const heap::Thread& thread);

// The field or the index by which one object refers to another, marked if it is not strong.
BrowserCell edge_cell(const heap::Graph& graph, heap::Edge edge);

// The same for one slot of an object.
BrowserCell slot_cell(const heap::Graph& graph, heap::NodeId node, uint32_t slot);

// Objects with their sizes. They must come with the one that retains most first. Each row unfolds
// to what only its object keeps alive.
Listing list_by_size(const OpenHeap& heap, Listing listing, std::span<const heap::NodeId> nodes,
                     const BrowserQuery& query);

}  // namespace leakloop::browser
