#pragma once

#include <string>

namespace leakloop {

// Throws an InputError for anything but plain http.
void check_http_url(const std::string& url);

// Each gives up after two seconds.
bool accepts_connections(const std::string& loopback_port);
bool answers_without_error(const std::string& url);

}  // namespace leakloop
