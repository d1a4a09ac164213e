#pragma once

// The pages of `leakloop serve`.

#include <optional>

#include "analyzers/browser/open_heap.h"
#include "analyzers/model/browser_page.h"

namespace leakloop::browser {

// Nothing if there is no such page. Calls must not overlap.
std::optional<BrowserPage> page_for(OpenHeap& heap, const BrowserQuery& query);

// The larger ones among them have a file each.
BrowserPage object_page(OpenHeap& heap, heap::NodeId node, const BrowserQuery& query);
BrowserPage loaders_page(const OpenHeap& heap, const BrowserQuery& query);
BrowserPage threads_page(const OpenHeap& heap, const BrowserQuery& query);

// The parts of an object's page that only a loader or a thread has.
void describe_loader(const OpenHeap& heap, heap::LoaderId loader, BrowserPage& page);
Listing list_stack(const OpenHeap& heap, const heap::Thread& thread, const BrowserQuery& query);

}  // namespace leakloop::browser
