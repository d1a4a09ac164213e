#pragma once

#include <functional>
#include <string>

#include "analyzers/browser/open_heap.h"

namespace leakloop {

// Serves the heap browser on loopback until an interrupt. Port 0 picks a free one. `on_ready` gets
// the URL, whose token every request needs.
void serve_until_interrupted(browser::OpenHeap& heap, int port,
                             const std::function<void(const std::string&)>& on_ready);

}  // namespace leakloop
