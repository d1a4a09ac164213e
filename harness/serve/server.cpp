#include "harness/serve/server.h"

#include <netinet/in.h>

#include <algorithm>
#include <future>
#include <memory>
#include <random>

#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/keyvalq_struct.h>

#include "analyzers/browser/pages.h"
#include "harness/os/waiting.h"
#include "reports/reports.h"
#include "support/error.h"
#include "support/progress.h"

namespace leakloop {
namespace {

using namespace std::chrono_literals;

constexpr const char* kLoopback = "127.0.0.1";
constexpr int kForbidden = 403;

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

struct Responder {
  std::shared_future<std::unique_ptr<browser::OpenHeap>> heap;
  std::string token;

  bool is_open_within(std::chrono::seconds time) const {
    return heap.wait_for(time) == std::future_status::ready;
  }
};

struct Answer {
  int status = HTTP_OK;
  std::string body;
  bool is_page = false;
};

// Takes as long wherever they differ.
bool is_same_secret(std::string_view given, std::string_view secret) {
  int difference = given.size() == secret.size() ? 0 : 1;
  for (size_t index = 0; index < std::min(given.size(), secret.size()); ++index) {
    difference |= given[index] ^ secret[index];
  }
  return difference == 0;
}

// A web page can point a name of its own at this address. The port may differ behind a tunnel.
bool is_loopback_name(const std::string& host) {
  const std::string name = host.substr(0, host.find(':'));
  return name == kLoopback || name == "localhost";
}

std::string or_empty(const char* text) { return text == nullptr ? "" : text; }

BrowserQuery query_of(const evhttp_uri* uri) {
  BrowserQuery query{or_empty(evhttp_uri_get_path(uri)).erase(0, 1)};
  evkeyvalq storage{};
  evhttp_parse_query_str(or_empty(evhttp_uri_get_query(uri)).c_str(), &storage);
  const Owned<evkeyvalq> parameters(&storage, evhttp_clear_headers);
  for (const evkeyval* each = parameters->tqh_first; each != nullptr; each = each->next.tqe_next)
    query.parameters.try_emplace(each->key, each->value);
  return query;
}

Answer answer_to(evhttp_request* request, const Responder& responder) {
  const char* host = evhttp_find_header(evhttp_request_get_input_headers(request), "Host");
  if (!is_loopback_name(or_empty(host))) {
    return {kForbidden, "The Host header must be 127.0.0.1 or localhost.\n"};
  }
  const BrowserQuery query = query_of(evhttp_request_get_evhttp_uri(request));
  if (!is_same_secret(query.parameter("token"), responder.token)) {
    return {kForbidden, "Use the URL that leakloop printed, with its token.\n"};
  }
  const char* accepted = evhttp_find_header(evhttp_request_get_input_headers(request), "Accept");
  if (or_empty(accepted).starts_with("text/html") && !responder.is_open_within(0s)) {
    const auto [stage, done] = latest_progress();
    return {HTTP_SERVUNAVAIL, reports::html_while_indexing(stage, done), true};
  }
  const std::optional<BrowserPage> page = browser::page_for(*responder.heap.get(), query);
  if (!page) return {HTTP_NOTFOUND, "There is no such page, class or object.\n"};
  return {HTTP_OK, reports::html(*page, query), true};
}

void respond(evhttp_request* request, void* responder) {
  Answer answer;
  try {
    answer = answer_to(request, *static_cast<const Responder*>(responder));
  } catch (const std::exception& error) {
    answer = {HTTP_INTERNAL, error.what()};  // It must not unwind through C.
  }
  evkeyvalq* headers = evhttp_request_get_output_headers(request);
  evhttp_add_header(headers, "Content-Type",
                    answer.is_page ? "text/html; charset=utf-8" : "text/plain");
  evhttp_add_header(headers, "Cache-Control", "no-store");
  evhttp_add_header(headers, "Content-Security-Policy", "frame-ancestors 'none'");
  evhttp_add_header(headers, "Referrer-Policy", "no-referrer");
  evhttp_add_header(headers, "X-Content-Type-Options", "nosniff");
  if (evhttp_request_get_command(request) == EVHTTP_REQ_GET) {
    evbuffer_add(evhttp_request_get_output_buffer(request), answer.body.data(), answer.body.size());
  }
  evhttp_send_reply(request, answer.status, nullptr, nullptr);
}

// Returns the port, which the system picks if `port` is zero.
int listen_on_loopback(evhttp* server, int port) {
  evhttp_bound_socket* bound =
      evhttp_bind_socket_with_handle(server, kLoopback, static_cast<uint16_t>(port));
  if (bound == nullptr)
    throw InputError("cannot listen on {}:{}: {}", kLoopback, port, errno_text());
  sockaddr_in address{};
  socklen_t size = sizeof address;
  getsockname(evhttp_bound_socket_get_fd(bound), reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin_port);
}

}  // namespace

void serve_until_interrupted(const std::function<std::unique_ptr<browser::OpenHeap>()>& open,
                             int port, const std::function<void(const std::string&)>& on_ready) {
  std::random_device random;
  Responder responder{
      .token = fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random())};
  const Owned<event_base> events(event_base_new(), event_base_free);
  const Owned<evhttp> server(evhttp_new(events.get()), evhttp_free);
  evhttp_set_allowed_methods(server.get(), EVHTTP_REQ_GET | EVHTTP_REQ_HEAD);
  evhttp_set_max_headers_size(server.get(), 65536);
  evhttp_set_max_body_size(server.get(), 0);
  evhttp_set_timeout(server.get(), 60);
  evhttp_set_gencb(server.get(), respond, &responder);
  const std::string url = fmt::format("http://{}:{}/?token={}", kLoopback,
                                      listen_on_loopback(server.get(), port), responder.token);
  const auto answer_for_a_moment = [&] {
    const timeval slice{.tv_usec = 100'000};
    event_base_loopexit(events.get(), &slice);
    event_base_dispatch(events.get());
  };

  // The indexing cannot be stopped, so until it is done an interrupt ends the process at once.
  responder.heap = std::async(std::launch::async, open);
  const bool is_slow = !responder.is_open_within(1s);
  if (is_slow) on_ready(url);
  while (!responder.is_open_within(0s)) answer_for_a_moment();
  responder.heap.get();  // It throws what `open` threw.
  catch_interrupts();
  if (!is_slow) on_ready(url);
  try {
    for (;; throw_if_interrupted()) answer_for_a_moment();
  } catch (const Interrupted&) {
    return;  // The usual way to end.
  }
}

}  // namespace leakloop
