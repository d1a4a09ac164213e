#include "harness/os/network.h"

#include <chrono>
#include <memory>

#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <event2/event.h>
#include <event2/http.h>

#include "support/error.h"

namespace leakloop {
namespace {

constexpr int kSecondsToAnswer = 2;

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

// The address that takes a connection; empty if none of the host's does. A name such as "localhost"
// may have several, and a server may listen on only one.
std::string listening_address(const std::string& host, const std::string& port) {
  boost::asio::ip::tcp::iostream stream;
  stream.expires_after(std::chrono::seconds(kSecondsToAnswer));
  stream.connect(host, port);
  boost::system::error_code lost;
  const boost::asio::ip::tcp::endpoint peer = stream.socket().remote_endpoint(lost);
  return stream.good() && !lost ? peer.address().to_string() : "";
}

Owned<evhttp_uri> parsed_url(const std::string& url) {
  Owned<evhttp_uri> uri(evhttp_uri_parse_with_flags(url.c_str(), EVHTTP_URI_NONCONFORMANT),
                        evhttp_uri_free);
  const char* host = uri ? evhttp_uri_get_host(uri.get()) : nullptr;
  if (!boost::istarts_with(url, "http://") || url.find_first_of(" \t\r\n") != std::string::npos ||
      host == nullptr || *host == '\0' || evhttp_uri_get_userinfo(uri.get()) != nullptr) {
    throw InputError(
        "\"{}\" is no URL like http://127.0.0.1:8080/app; for https or a password, "
        "use \"command\" with curl",
        url);
  }
  return uri;
}

// "/app?page=1"
std::string target_of(const evhttp_uri& uri) {
  const std::string path = evhttp_uri_get_path(&uri);
  const char* query = evhttp_uri_get_query(&uri);
  return (path.empty() ? "/" : path) + (query == nullptr ? "" : std::string("?") + query);
}

}  // namespace

void check_http_url(const std::string& url) { parsed_url(url); }

bool accepts_connections(const std::string& loopback_port) {
  return !listening_address("127.0.0.1", loopback_port).empty() ||
         !listening_address("::1", loopback_port).empty();
}

// The status is all that counts, so a body that never ends is not waited for.
bool answers_without_error(const std::string& url) {
  const Owned<evhttp_uri> uri = parsed_url(url);
  const std::string host = evhttp_uri_get_host(uri.get());
  const int port = evhttp_uri_get_port(uri.get()) < 0 ? 80 : evhttp_uri_get_port(uri.get());
  const std::string address =
      listening_address(boost::trim_copy_if(host, boost::is_any_of("[]")), std::to_string(port));
  if (address.empty()) return false;

  struct Call {
    Owned<event_base> events{event_base_new(), event_base_free};
    int status = 0;
  } call;
  const Owned<evhttp_connection> connection(
      evhttp_connection_base_new(call.events.get(), nullptr, address.c_str(),
                                 static_cast<uint16_t>(port)),
      evhttp_connection_free);
  evhttp_request* request = evhttp_request_new(
      [](evhttp_request* /*done*/, void* own) {
        event_base_loopbreak(static_cast<Call*>(own)->events.get());
      },
      &call);
  evhttp_request_set_header_cb(request, [](evhttp_request* answered, void* own) {
    static_cast<Call*>(own)->status = evhttp_request_get_response_code(answered);
    return event_base_loopbreak(static_cast<Call*>(own)->events.get());
  });
  evhttp_add_header(evhttp_request_get_output_headers(request), "Host",
                    fmt::format("{}:{}", host, port).c_str());
  const timeval patience{.tv_sec = kSecondsToAnswer};
  event_base_loopexit(call.events.get(), &patience);
  if (evhttp_make_request(connection.get(), request, EVHTTP_REQ_GET, target_of(*uri).c_str()) == 0)
    event_base_dispatch(call.events.get());
  return call.status >= HTTP_OK && call.status < HTTP_BADREQUEST;
}

}  // namespace leakloop
