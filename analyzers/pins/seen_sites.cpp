#include "analyzers/pins/seen_sites.h"

#include <algorithm>

#include "analyzers/classes/source_map.h"
#include "analyzers/heap/names.h"
#include "analyzers/heap/provenance.h"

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
    code.add_source_to(site);
    frames.push_back({site, name, id != kNoClass && !is_permanent(graph, graph.shape(id).loader)});
  }
  return frames;
}

// A library's own kind of map says as little as the JDK's, and so does a factory of threads.
auto maker_among(const std::vector<SeenFrame>& frames, std::string_view field) {
  const std::string_view owner = classes::outermost_class(field.substr(0, field.rfind('.')));
  auto maker = std::ranges::find_if(frames, [&](const SeenFrame& frame) {
    return !is_container_name(frame.class_name) && !is_collection_class(frame.class_name) &&
           !frame.site.method.ends_with(".newThread");
  });
  const auto of_owner = std::ranges::find(frames, owner, [](const SeenFrame& frame) {
    return classes::outermost_class(frame.class_name);
  });
  if (of_owner < maker) maker = of_owner;
  return maker == frames.end() ? frames.begin() : maker;
}

bool is_same_line(const Site& one, const Site& other) {
  return one.method == other.method && one.line == other.line;
}

// An inferred site on the same line may know which call stores or registers there.
void put_at(ptrdiff_t place, Site site, std::vector<Site>& sites) {
  const auto same = std::find_if(sites.begin() + place, sites.end(),
                                 [&](const Site& each) { return is_same_line(each, site); });
  if (same != sites.end()) {
    if (same->role != "creates") std::tie(site.role, site.verb) = std::tie(same->role, same->verb);
    sites.erase(same);
  }
  sites.insert(sites.begin() + place, std::move(site));
}

Site in_role(Site site, const char* role, const char* verb) {
  std::tie(site.role, site.verb) = std::tie(role, verb);
  return site;
}

// A list makes no node, so only its element is seen, and that may be made long before it is stored.
bool is_stored_elsewhere(const std::vector<SeenFrame>& frames, const std::vector<Site>& inferred) {
  if (inferred.empty() || inferred.front().role == "creates" || !inferred.front().path)
    return false;
  return std::ranges::none_of(
      frames, [&](const SeenFrame& frame) { return frame.site.method == inferred.front().method; });
}

}  // namespace

// For a leaked loader, the host's code is on every stack, and is not the code to fix.
void add_seen_sites(const Graph& graph, classes::LoadedClasses& code, const SiteQuestion& question,
                    const Testimony::Sighting& sighting, std::vector<Site>& sites) {
  const std::vector<SeenFrame> frames = frames_outside_jdk(graph, code, sighting.stack);
  if (frames.empty()) return;
  auto maker = maker_among(frames, question.clues.field);
  // The line that was inferred to register the culprit says more than a helper that it calls.
  if (!question.clues.calls.empty() && !sites.empty() && sites.front().role == "registers") {
    const auto inferred = std::find_if(maker, frames.end(), [&](const SeenFrame& frame) {
      return is_same_line(frame.site, sites.front());
    });
    if (inferred != frames.end()) maker = inferred;
  }
  const auto own = std::find_if(maker, frames.end(), [&](const SeenFrame& frame) {
    return frame.site.path && (frame.is_of_leaked_code || question.clues.happens_often);
  });
  const std::string& made = graph.type_of(sighting.object).name;
  if (is_collection_class(made) || is_entry_class(made) || made.ends_with("Object[]")) {
    put_at(0, in_role(maker->site, "stores", "stored"), sites);
  } else if (is_stored_elsewhere(frames, sites)) {
    if (own != frames.end()) put_at(1, in_role(own->site, "creates", "created"), sites);
    return;
  } else {
    put_at(0, in_role(maker->site, "creates", "created"), sites);
  }
  if (own != frames.end() && own != maker)
    put_at(0, in_role(own->site, "registers", "caused"), sites);
}

}  // namespace leakloop::pins
