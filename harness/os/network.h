#pragma once

#include <string>

namespace leakloop {

struct HttpUrl {
  std::string host;
  std::string port;
  std::string path;
};

// Throws an InputError for anything but plain http.
HttpUrl parse_http_url(const std::string& url);

// Each gives up after two seconds.
bool accepts_connections(const std::string& loopback_port);
bool answers_without_error(const HttpUrl& url);

}  // namespace leakloop
