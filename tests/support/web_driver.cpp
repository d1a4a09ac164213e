#include "tests/support/web_driver.h"

#include <unistd.h>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "harness/os/waiting.h"
#include "support/regex.h"
#include "support/text.h"

namespace leakloop::test {

using Json = nlohmann::json;

WebDriver::WebDriver(const Sandbox& box, const std::string& extra_flag) : box_(box) {
  box.start("exec chromedriver --port=0", "driver.log");
  box.await_text("driver.log", "successfully on port");
  std::string port;
  partial_match(box.read("driver.log"), R"(successfully on port (\d+))", &port);
  base_ = fmt::format("http://127.0.0.1:{}/session", port);

  Json flags = {"--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--user-data-dir=" + (box / ("profile" + port)).string(),
                extra_flag};
  if (geteuid() == 0) flags.push_back("--no-sandbox");
  Json request;
  request["capabilities"]["alwaysMatch"]["goog:chromeOptions"]["args"] = flags;
  base_ += "/" + Json::parse(post("", request.dump())).at("sessionId").get<std::string>();
}

std::string WebDriver::post(const std::string& path, const std::string& body) const {
  const Finished reply = box_.shell(
      fmt::format("curl -sS --fail-with-body -d {} {}{}", shell_quoted(body), base_, path));
  if (reply.code != 0) throw std::runtime_error(path + ": " + reply.out.substr(0, 300) + reply.err);
  return Json::parse(reply.out).at("value").dump();
}

std::string WebDriver::element(const std::string& strategy, const std::string& value) const {
  const Json found =
      Json::parse(post("/element", Json{{"using", strategy}, {"value", value}}.dump()));
  return "/element/" + found.front().get<std::string>();
}

void WebDriver::open(const std::string& url) const { post("/url", Json{{"url", url}}.dump()); }

// A window cannot be made as narrow as a phone.
void WebDriver::set_width(int pixels) const {
  const Json metrics{
      {"width", pixels}, {"height", 800}, {"deviceScaleFactor", 1}, {"mobile", false}};
  post("/goog/cdp/execute",
       Json{{"cmd", "Emulation.setDeviceMetricsOverride"}, {"params", metrics}}.dump());
}

void WebDriver::click_link(const std::string& part_of_text) const {
  post(element("partial link text", part_of_text) + "/click", "{}");
}

void WebDriver::type_and_submit(const std::string& selector, const std::string& text) const {
  const std::string before = evaluate("location.href");
  post(element("css selector", selector) + "/value", Json{{"text", text + "\n"}}.dump());
  for (int tries = 0; tries < 200 && evaluate("location.href") == before; ++tries) continue;
}

void WebDriver::press(const std::string& selector, const std::string& keys) const {
  post(element("css selector", selector) + "/value", Json{{"text", keys}}.dump());
}

void WebDriver::point_at(const std::string& selector, const std::string& pointer_type) const {
  const std::string find = fmt::format("document.querySelector({})", Json(selector).dump());
  evaluate(find + ".scrollIntoView({block: 'center'})");
  const Json box = Json::parse(evaluate(find + ".getBoundingClientRect().toJSON()"));
  const auto middle = [&](const char* start, const char* size) {
    return static_cast<int>(box.at(start).get<double>() + box.at(size).get<double>() / 2);
  };
  Json steps = Json::array(
      {{{"type", "pointerMove"}, {"x", middle("x", "width")}, {"y", middle("y", "height")}}});
  if (pointer_type == "touch") {
    for (const char* type : {"pointerDown", "pointerUp"})
      steps.push_back({{"type", type}, {"button", 0}});
  }
  const Json pointer{{"type", "pointer"},
                     {"id", pointer_type},
                     {"parameters", {{"pointerType", pointer_type}}},
                     {"actions", steps}};
  post("/actions", Json{{"actions", Json::array({pointer})}}.dump());
}

bool WebDriver::eventually(const std::string& expression) const {
  return wait_until([&] { return evaluate(expression) == "true"; }, 60);
}

std::string WebDriver::evaluate(const std::string& expression) const {
  return post("/execute/sync",
              Json{{"script", "return " + expression}, {"args", Json::array()}}.dump());
}

}  // namespace leakloop::test
