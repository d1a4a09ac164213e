#include "harness/serve/server.h"

#include <cmath>
#include <mutex>
#include <random>
#include <thread>

#include <httplib.h>

#include "analyzers/support/error.h"
#include "harness/process/waiting.h"
#include "reports/reports.h"

namespace leakloop {
namespace {

constexpr const char* kLoopback = "127.0.0.1";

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

void refuse(httplib::Response& response, int status, const char* why) {
  response.status = status;
  response.set_content(why, "text/plain");
}

}  // namespace

void serve_until_interrupted(views::Browser& browser, int port,
                             const std::function<void(const std::string&)>& on_ready) {
  std::random_device random;
  const std::string token =
      fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
  std::mutex one_page_at_a_time;
  httplib::Server server;
  server.set_default_headers({{"Cache-Control", "no-store"},
                              {"Referrer-Policy", "no-referrer"},
                              {"X-Content-Type-Options", "nosniff"}});
  server.set_socket_options([](int) {});  // Its default would let another process share the port.
  server.set_payload_max_length(0);
  server.set_keep_alive_timeout(1);
  server.Get(R"(/(\w*))", [&](const httplib::Request& request, httplib::Response& response) {
    if (!is_loopback_name(request.get_header_value("Host"))) {
      return refuse(response, 403, "The Host header must be 127.0.0.1 or localhost.\n");
    }
    if (!is_same_secret(request.get_param_value("token"), token)) {
      return refuse(response, 403, "Use the URL that leakloop printed, with its token.\n");
    }
    constexpr int64_t kMostPages = 100'000'000;
    const int64_t number = std::strtoll(request.get_param_value("page").c_str(), nullptr, 10);
    const views::Browser::Query query{
        request.matches[1], request.get_param_value("name"), request.get_param_value("search"),
        static_cast<size_t>(std::clamp<int64_t>(number, 1, kMostPages) - 1)};
    const std::scoped_lock lock(one_page_at_a_time);
    const std::optional<BrowserPage> page = browser.page(query);
    if (!page) return refuse(response, 404, "There is no such page or object.\n");
    response.set_content(
        reports::html(*page, {token, query.view, query.name, query.search, query.page}),
        "text/html; charset=utf-8");
  });

  const int bound = port == 0 ? server.bind_to_any_port(kLoopback)
                              : (server.bind_to_port(kLoopback, port) ? port : -1);
  if (bound < 0) throw InputError("cannot listen on {}:{}: {}", kLoopback, port, errno_text());
  const std::jthread listener([&] { server.listen_after_bind(); });
  while (!server.is_running()) std::this_thread::yield();
  try {
    on_ready(fmt::format("http://{}:{}/?token={}", kLoopback, bound, token));
    pause_for(HUGE_VAL);
  } catch (const Interrupted&) {
    server.stop();
  }
}

}  // namespace leakloop
