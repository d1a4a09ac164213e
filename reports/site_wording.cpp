#include "reports/site_wording.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include <fmt/format.h>

#include "support/regex.h"
#include "support/text.h"

namespace leakloop::reports {
namespace {

// "Bus.subscribe" for "com.acme.Bus.subscribe".
std::string without_package(const std::string& method) {
  std::string name = method;
  partial_match(method, R"(([^.]+\.[^.]+)$)", &name);
  return name;
}

// The advice for these names the library's own way to clean up.
bool names_its_own_call(Remedy remedy) {
  using enum Remedy;
  constexpr std::array kRemedies{
      kLoadProviderOnce,    kReleaseLogFactory, kClearTypeFactory, kClearIntrospectionResults,
      kRemoveGroovyClasses, kClearInlineMocks,  kCloseContext,     kSeparateElResolvers};
  return std::ranges::count(kRemedies, remedy) > 0;
}

std::string remover_sentence(const Pin& pin, const Explanation& explanation) {
  const std::string& remover = pin.limit.method;
  if (const std::string& closer = explanation.closer; !closer.empty()) {
    return fmt::format(" {}() of {} removes it.", closer.substr(closer.rfind('.') + 1),
                       closer.substr(0, closer.rfind('.')));
  }
  if (!explanation.is_remover_unused) return fmt::format(" {} removes from it.", remover);
  const auto call = std::ranges::find(pin.sites, "registers", &Site::role);
  const auto store = std::ranges::find(pin.sites, "stores", &Site::role);
  if (call == pin.sites.end() || store == pin.sites.end())
    return fmt::format(" {} removes from it, and nothing calls that.", remover);
  return fmt::format(" {} is called at {}, and nothing calls {}.", without_package(store->method),
                     place_of(*call), without_package(remover));
}

// Most leaks of objects inside a library come from using it anew where one use was meant to last.
std::string library_sentences(const Pin& pin, const std::string& jar) {
  const bool is_caused_by_user = pin.pile && !pin.sites.empty() && pin.sites.front().path;
  const std::string unless =
      is_caused_by_user
          ? fmt::format(
                "First look at {}: if it makes or registers something anew each time, do "
                "that only once, or close it after use. Otherwise",
                place_of(pin.sites.front()))
          : "Unless it gives you a way to undo this,";
  return fmt::format(
      " That code is in {}. {} the fix is the library's: try a later release, or report it.", jar,
      unless);
}

}  // namespace

std::string place_of(const Site& site) {
  const std::string file = site.path.value_or(site.file);
  return site.line > 0 ? fmt::format("{}:{}", file, site.line) : file;
}

std::string site_line(const Site& site) {
  std::string method = site.method.substr(site.method.rfind('.') + 1);
  if (method == "<init>") method = "a constructor";
  if (method == "<clinit>") method = "a static initializer";
  std::string line = fmt::format("{}{} at {}, in {}", site.is_seen ? "" : "likely ", site.verb,
                                 place_of(site), method);
  line.front() = static_cast<char>(std::toupper(line.front()));
  return line;
}

std::vector<Site> leading_sites(const Pin& pin) {
  if (pin.sites.empty()) return {};
  const auto inferred =
      std::ranges::find(pin.sites.begin() + 1, pin.sites.end(), false, &Site::is_seen);
  std::vector<Site> sites(pin.sites.begin(), inferred);
  const bool shows_only_the_making = sites.front().is_seen && sites.back().role == "creates";
  if (shows_only_the_making && inferred != pin.sites.end() && inferred->role != "creates" &&
      std::ranges::count(pin.stack, inferred->method, &Frame::method) > 0)
    sites.push_back(*inferred);
  return sites;
}

std::vector<std::string> short_stack(const Pin& pin) {
  static const RE2 kOfJdk(R"(^(?:java|jdk|sun|leakloop)\.)");
  const std::vector<Frame>& stack = pin.stack;
  const auto is_site = [&](const Frame& frame) {
    return std::ranges::any_of(
        pin.sites, [&](const Site& site) { return site.is_seen && site.method == frame.method; });
  };
  if (pin.sites.empty()) return {};
  const auto own = std::ranges::find(stack, pin.sites.front().method, &Frame::method);
  if (own == stack.end()) return {};
  const auto caller = std::find_if(own + 1, stack.end(), [](const Frame& frame) {
    return !partial_match(frame.method, kOfJdk);
  });
  std::vector<std::string> lines;
  int folded = 0;
  for (auto frame = stack.begin(); frame != (caller == stack.end() ? own : caller) + 1; ++frame) {
    if (frame + 1 != own && frame != caller && !is_site(*frame)) {
      ++folded;
      continue;
    }
    if (folded > 0) lines.push_back("... " + count_of(std::exchange(folded, 0), "frame"));
    lines.push_back("at " + frame->text());
  }
  return lines.size() > 1 ? lines : std::vector<std::string>();
}

std::string advice_from_code(const Pin& pin, const Explanation& explanation) {
  if (names_its_own_call(explanation.remedy)) return "";
  std::string advice;
  if (explanation.namesakes > 1) {
    advice +=
        " Its class adds several lambdas here, which are told apart only by their order. So "
        "if you have accepted one of them, check them all.";
  }
  if (pin.limit.kind == Limit::Kind::kEmptiedElsewhere && !pin.limit.method.empty())
    advice += remover_sentence(pin, explanation);
  if (!explanation.library.empty() && explanation.closer.empty())
    advice += library_sentences(pin, explanation.library);
  return advice;
}

}  // namespace leakloop::reports
