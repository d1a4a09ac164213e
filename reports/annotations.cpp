// The formats that put a finding on its line in a pull request.

#include <algorithm>
#include <cctype>
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "reports/reports.h"
#include "reports/wording.h"
#include "support/text.h"

namespace leakloop::reports {
namespace {

using Json = nlohmann::ordered_json;

struct Annotation {
  const Pin* pin = nullptr;
  std::string message;
  std::string file;
  int line = 1;  // These formats have no way to say that it is unknown.
};

// A site whose source is here is one that the pull request can show. A finding without any site
// goes on the file that was examined. The cells of a matrix may share a finding, which is then told
// once.
std::vector<Annotation> annotations_of(const Annotated& subject) {
  std::vector<Annotation> annotations;
  std::set<std::string> seen;
  for (const Finding& finding : findings_of(subject.leaks)) {
    const Pin& pin = finding.pin();
    if (finding.is_minor || !seen.insert(finding_of(pin)).second) continue;
    Annotation& annotation = annotations.emplace_back(Annotation{
        &pin, fmt::format("{} Fix: {} {}", headline_of(pin), advice_of(pin), cost_line(finding)),
        subject.file});
    if (pin.suite) annotation.message += " " + tests_line(pin);
    auto site =
        std::ranges::find_if(pin.sites, [](const Site& each) { return each.path.has_value(); });
    if (site == pin.sites.end()) site = pin.sites.begin();
    if (site == pin.sites.end()) continue;
    annotation.message += " " + site_line(*site) + ".";
    annotation.file = site->path.value_or(site->file);
    annotation.line = std::max(1, site->line);
  }
  return annotations;
}

// A cause is one rule for loaders, and another for plain objects.
std::string rule_of(const Pin& pin) {
  return fmt::format("{}{}", pin.pile ? "objects-" : "", name_of(pin.cause));
}

std::string_view sort_of_leak(const Pin& pin) {
  return pin.pile ? "Memory leak" : "Class loader leak";
}

template <class Keeps>
std::string percent_encoded(std::string_view text, Keeps keeps) {
  std::string encoded;
  for (const unsigned char c : text)
    encoded += keeps(c) ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  return encoded;
}

std::string uri_of(std::string_view path) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || contains("/-._~", std::string(1, static_cast<char>(c)));
  };
  return (path.starts_with('/') ? "file://" : "") + percent_encoded(path, is_plain);
}

// In a SARIF message, square brackets make a link, and braces a placeholder.
std::string sarif_text(std::string_view raw) {
  std::string text;
  for (const char c : printable(raw)) {
    if (c == '[' || c == ']' || c == '\\') text += '\\';
    if (c == '{' || c == '}') text += c;
    text += c;
  }
  return text;
}

Json sarif_rule_for(const Pin& pin) {
  const auto message = [](const std::string& text) { return Json{{"text", sarif_text(text)}}; };
  const char* harm =
      pin.pile ? "Objects pile up until the heap is full"
               : "Class loaders that are no longer in use cannot unload, and fill the metaspace";
  return {
      {"id", rule_of(pin)},
      {"shortDescription", message(fmt::format("{}: {}", sort_of_leak(pin), name_of(pin.cause)))},
      {"fullDescription", message(fmt::format("{}, since a reference of the kind {} keeps them.",
                                              harm, name_of(pin.cause)))},
      {"help", message(usual_advice_for(pin.cause, pin.pile.has_value()) +
                       " Each result names its field and its line. To let a leak through that you "
                       "cannot fix, run `leakloop report RUN --accept`.")}};
}

Json sarif_place(const std::string& file, int line) {
  return {{"artifactLocation", {{"uri", uri_of(file)}}}, {"region", {{"startLine", line}}}};
}

Json sarif_stack(const Pin& pin) {
  Json frames = Json::array();
  for (const Frame& frame : pin.stack) {
    Json location{{"message", {{"text", sarif_text(frame.method)}}}};
    const auto site = std::ranges::find_if(pin.sites, [&](const Site& each) {
      return each.path && each.file == frame.file_in_package();
    });
    if (frame.line > 0 && !frame.file.empty()) {
      location["physicalLocation"] = sarif_place(
          site == pin.sites.end() ? frame.file_in_package() : site->path.value_or(""), frame.line);
    }
    frames.push_back({{"location", location}});
  }
  return {{"message", {{"text", "This was seen to make a leaked object."}}}, {"frames", frames}};
}

std::string indented(const Json& json) {
  return json.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + "\n";
}

}  // namespace

Annotated annotated(const Batch& batch) {
  Annotated subject{.file = "scenario.yaml"};
  for (const Cell& cell : batch.cells) {
    const auto has_stopped = [](const TargetResult& target) {
      return target.shortage.value_or(Shortage::kTime) != Shortage::kTime;
    };
    if (std::ranges::any_of(cell.run.targets, has_stopped))
      subject.early_stops.push_back(cell.run.reason);
    // A suite's findings are confirmed even if its tests have failed, perhaps of that very leak.
    const bool is_failed_suite = cell.run.test_classes && cell.run.verdict == Verdict::kFailed;
    if (outcome_of(cell.run) != Verdict::kLeak && !is_failed_suite) continue;
    subject.leaks.insert(subject.leaks.end(), cell.run.leaks.begin(), cell.run.leaks.end());
  }
  return subject;
}

std::string sarif(const Annotated& subject) {
  Json rules = Json::array();
  Json results = Json::array();
  std::set<std::string> ids;
  for (const auto& [pin, message, file, line] : annotations_of(subject)) {
    if (ids.insert(rule_of(*pin)).second) rules.push_back(sarif_rule_for(*pin));
    const Json location{{"physicalLocation", sarif_place(file, line)}};
    results.push_back({{"ruleId", rule_of(*pin)},
                       {"level", "error"},
                       {"message", {{"text", sarif_text(message)}}},
                       {"locations", Json::array({location})},
                       {"partialFingerprints", {{"leakloop/v2", finding_of(*pin)}}}});
    if (!pin->stack.empty()) results.back()["stacks"] = Json::array({sarif_stack(*pin)});
  }
  Json run{{"tool", {{"driver", {{"name", "leakloop"}, {"rules", rules}}}}}, {"results", results}};
  Json notifications = Json::array();
  for (const std::string& reason : subject.early_stops)
    notifications.push_back({{"level", "warning"}, {"message", {{"text", sarif_text(reason)}}}});
  if (!notifications.empty())
    run["invocations"] = Json::array(
        {{{"executionSuccessful", true}, {"toolExecutionNotifications", notifications}}});
  return indented({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                   {"version", "2.1.0"},
                   {"runs", Json::array({run})}});
}

std::string code_quality(const Annotated& subject) {
  Json issues = Json::array();
  for (const auto& [pin, message, file, line] : annotations_of(subject)) {
    issues.push_back({{"description", printable(message)},
                      {"check_name", rule_of(*pin)},
                      {"fingerprint", finding_of(*pin)},
                      {"severity", "critical"},
                      {"location", {{"path", file}, {"lines", {{"begin", line}}}}}});
  }
  return indented(issues);
}

std::string workflow_commands(const Annotated& subject) {
  const auto property = [](std::string_view text) {
    return percent_encoded(printable(text),
                           [](char c) { return c != '%' && c != ':' && c != ','; });
  };
  std::string text;
  for (const auto& [pin, message, file, line] : annotations_of(subject)) {
    text += fmt::format("::error file={},line={},title={}::{}\n", property(file), line,
                        property(fmt::format("{} ({})", sort_of_leak(*pin), name_of(pin->cause))),
                        percent_encoded(printable(message), [](char c) { return c != '%'; }));
  }
  for (const std::string& reason : subject.early_stops)
    text += fmt::format("::warning::{}\n",
                        percent_encoded(printable(reason), [](char c) { return c != '%'; }));
  return text;
}

}  // namespace leakloop::reports
