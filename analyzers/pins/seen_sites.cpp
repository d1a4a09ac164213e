#include "analyzers/pins/seen_sites.h"

#include <algorithm>

#include "analyzers/classes/source_map.h"
#include "analyzers/heap/names.h"
#include "analyzers/heap/provenance.h"
#include "support/regex.h"

namespace leakloop::pins {
namespace {

using namespace heap;

struct SeenFrame {
  Site site;
  std::string class_name;
  bool is_of_leaked_code = false;
};

// The frames outside the JDK and leakloop's own host, each with its source if that is here.
std::vector<SeenFrame> frames_outside_jdk(const Graph& graph, classes::LoadedClasses& code,
                                          const std::vector<Frame>& stack) {
  std::vector<SeenFrame> frames;
  for (const Frame& frame : stack) {
    const std::string name = frame.class_name();
    if (is_jdk_class(graph, name) || name.starts_with("leakloop.") || frame.file.empty()) continue;
    classes::SourceLine source{frame.file_in_package(), frame.line};
    const ClassId id = graph.classes().first_named(name);
    if (id != kNoClass && code.read(id).problem.empty())
      source = source_line_of(code.read(id).file, frame.line);
    Site site{.method = frame.method, .file = source.file, .line = source.line, .is_seen = true};
    code.sources().complete(site);
    frames.push_back({site, name, id != kNoClass && !is_permanent(graph, graph.shape(id).loader)});
  }
  return frames;
}

// A library's own kind of map says as little as the JDK's.
auto maker_among(const std::vector<SeenFrame>& frames, std::string_view field) {
  const std::string_view owner = classes::outermost_class(field.substr(0, field.rfind('.')));
  auto maker = std::ranges::find_if(frames, [&](const SeenFrame& frame) {
    return !is_container_name(frame.class_name) && !is_collection_class(frame.class_name);
  });
  const auto of_owner = std::ranges::find(frames, owner, [](const SeenFrame& frame) {
    return classes::outermost_class(frame.class_name);
  });
  if (of_owner < maker) maker = of_owner;
  return maker == frames.end() ? frames.begin() : maker;
}

// An inferred site on the same line knows better what happens there.
void put_first(Site site, std::vector<Site>& sites) {
  const auto same = std::ranges::find_if(sites, [&](const Site& each) {
    return each.method == site.method && each.line == site.line;
  });
  if (same != sites.end()) {
    std::tie(site.role, site.verb) = std::tie(same->role, same->verb);
    sites.erase(same);
  }
  sites.insert(sites.begin(), std::move(site));
}

}  // namespace

// For a leaked loader, the host's code is on every stack, and is not the code to fix.
void add_seen_sites(const Graph& graph, classes::LoadedClasses& code, const SiteQuestion& question,
                    const Testimony::Sighting& sighting, std::vector<Site>& sites) {
  const std::vector<SeenFrame> frames = frames_outside_jdk(graph, code, sighting.stack);
  if (frames.empty()) return;
  const auto maker = maker_among(frames, question.clues.field);
  const std::string& made = graph.type_of(sighting.object).name;
  const bool is_stored =
      is_collection_class(made) || partial_match(made, R"(Entry$|Node$|Object\[\]$)");
  Site site = maker->site;
  site.role = is_stored ? "stores" : "creates";
  site.verb = is_stored ? "stored" : "created";
  put_first(std::move(site), sites);

  const auto own = std::find_if(maker, frames.end(), [&](const SeenFrame& frame) {
    return frame.site.path && (frame.is_of_leaked_code || question.clues.happens_often);
  });
  if (own == frames.end() || own == maker) return;
  site = own->site;
  site.role = "registers";
  site.verb = "caused";
  put_first(std::move(site), sites);
}

}  // namespace leakloop::pins
