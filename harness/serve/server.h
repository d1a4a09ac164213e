#pragma once

#include <functional>
#include <string>

#include "analyzers/views/browser.h"

namespace leakloop {

// Serves the browser on loopback until an interrupt. Port 0 picks a free one. `on_ready` gets
// the URL, whose token every request needs.
void serve_until_interrupted(views::Browser& browser, int port,
                             const std::function<void(const std::string&)>& on_ready);

}  // namespace leakloop
