#pragma once

#include <functional>
#include <memory>
#include <string>

#include "analyzers/browser/open_heap.h"

namespace leakloop {

// Serves the heap browser on loopback until an interrupt. Port 0 picks a free one. `on_ready` gets
// the URL, whose token every request needs.
//
// If `open` takes long, the URL comes before it returns. A web browser is then shown how far it is,
// and any other client is kept waiting.
void serve_until_interrupted(const std::function<std::unique_ptr<browser::OpenHeap>()>& open,
                             int port, const std::function<void(const std::string&)>& on_ready);

}  // namespace leakloop
