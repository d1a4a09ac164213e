#include "harness/os/network.h"

#include <chrono>

#include <boost/asio/ip/tcp.hpp>

#include "support/error.h"
#include "support/regex.h"

namespace leakloop {
namespace {

using Stream = boost::asio::ip::tcp::iostream;

Stream connect_to(const std::string& host, const std::string& port) {
  Stream stream;
  stream.expires_after(std::chrono::seconds(2));
  stream.connect(host, port);
  return stream;
}

}  // namespace

HttpUrl parse_http_url(const std::string& url) {
  HttpUrl parts;
  if (!full_match(url, R"((?i:http)://(\[[0-9a-fA-F:]+\]|[\w.-]+)(?::(\d{1,5}))?(/[^\s#]*)?)",
                  &parts.host, &parts.port, &parts.path)) {
    throw InputError(
        "\"{}\" is no URL like http://127.0.0.1:8080/app; for https or a password, "
        "use \"command\" with curl",
        url);
  }
  if (parts.port.empty()) parts.port = "80";
  if (parts.path.empty()) parts.path = "/";
  return parts;
}

bool accepts_connections(const std::string& loopback_port) {
  return connect_to("127.0.0.1", loopback_port).good() || connect_to("::1", loopback_port).good();
}

bool answers_without_error(const HttpUrl& url) {
  const bool is_bracketed = url.host.starts_with('[');
  Stream stream =
      connect_to(is_bracketed ? url.host.substr(1, url.host.size() - 2) : url.host, url.port);
  stream << fmt::format("GET {} HTTP/1.0\r\nHost: {}:{}\r\n\r\n", url.path, url.host, url.port)
         << std::flush;
  std::string version;
  int status = 0;
  stream >> version >> status;
  return version.starts_with("HTTP/") && status >= 200 && status < 400;
}

}  // namespace leakloop
