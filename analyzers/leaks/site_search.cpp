#include "analyzers/leaks/site_search.h"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/format.h>

#include "analyzers/classes/class_path.h"
#include "analyzers/classes/sources.h"
#include "analyzers/heap/objects.h"
#include "analyzers/hprof/cursor.h"
#include "analyzers/leaks/names.h"
#include "analyzers/leaks/provenance.h"
#include "analyzers/leaks/remedies.h"
#include "support/text.h"

namespace leakloop::leaks {
namespace {

using namespace heap;

// A compiler's loader has tens of thousands of classes. These are the limits for one pin and one
// dump.
constexpr size_t kMostClasses = 1500;
constexpr size_t kMostBytes = size_t{64} << 20;

// The names in a class's nest, in its package, and in the package above that, start with these.
constexpr size_t kCircles = 3;
std::array<std::string_view, kCircles> circles_around(std::string_view name) {
  return {classes::outermost_class(name), package_of(name), package_of(package_of(name))};
}

const Link* field_of(const Attribution& attribution) {
  const Diagnosis& diagnosis = *attribution.diagnosis;
  if (const Link* holder = holder_of(attribution);
      holder != nullptr || attribution.thread != nullptr)
    return holder;
  const bool is_field =
      !diagnosis.is_jdk_suspect && diagnosis.suspect_hop < diagnosis.trail.hops.size();
  return is_field ? diagnosis.trail.hops[diagnosis.suspect_hop].link : nullptr;
}

classes::Clues clues_of(const Graph& graph, const Attribution& attribution) {
  const Diagnosis& diagnosis = *attribution.diagnosis;
  const Remedy& remedy = remedy_for(attribution);
  classes::Clues clues{
      .is_class_object = attribution.is_class_object, .calls = remedy.calls, .verb = remedy.verb};
  if (attribution.culprit != kNoClass) clues.culprit = graph.classes()[attribution.culprit].name;
  // An executor of the leaked code's own class is best found by where it is made.
  const ThreadProfile* thread = attribution.thread;
  const bool is_own_pool = thread != nullptr && thread->pool != kNull &&
                           graph.class_of(thread->pool) == attribution.culprit;
  if (const Link* field = field_of(attribution); field != nullptr && !is_own_pool) {
    clues.field = field->name;
    const std::span<const Hop> behind =
        std::span(diagnosis.trail.hops).subspan(diagnosis.suspect_hop);
    const bool holds_collection =
        behind.size() > 1 && behind[1].link->name != "java.lang.Throwable.backtrace";
    if (attribution.thread != nullptr) {
      clues.field_use = classes::FieldUse::kWritten;
    } else if (field == diagnosis.key_holder) {
      clues.field_use = classes::FieldUse::kFilledOrAsked;
    } else if (holds_collection) {
      clues.field_use = classes::FieldUse::kFilled;
    }
  }
  if (attribution.thread != nullptr) {
    clues.thread_name = attribution.thread->name;
    clues.running = attribution.thread->running;
  }
  return clues;
}

struct Answer {
  std::vector<Site> sites;
  std::string missing;  // Why there are no sites, or no lines in them.
};

// Keeps each class file and archive that it has read, since findings often share them.
class SiteSearch {
 public:
  SiteSearch(const Graph& graph, const CodePlaces& places)
      : graph_(graph), class_path_(places.class_path), sources_(places.sources) {}

  Answer answer(const SiteQuestion& question);

 private:
  struct ReadClass {
    std::string bytes;
    classes::ClassFile file;  // Without a name if it could not be read.
    std::string problem;
  };

  std::vector<ClassId> classes_named(LoaderId loader, std::string_view prefix) const;
  const std::vector<classes::Location>& locations_of(ClassId id);
  ClassId newest_generation_of(ClassId id) const;
  std::vector<classes::Location> originals_of(ClassId id);
  const ReadClass& read(ClassId id);

  const Graph& graph_;
  classes::ClassPath class_path_;
  classes::Sources sources_;
  std::map<std::pair<LoaderId, NodeId>, std::vector<classes::Location>> locations_;
  std::map<ClassId, ReadClass> read_;
  size_t bytes_read_ = 0;
};

// Sorted by name, since the order of a dump varies.
std::vector<ClassId> SiteSearch::classes_named(LoaderId loader, std::string_view prefix) const {
  std::vector<ClassId> found;
  std::ranges::copy_if(graph_.loader(loader).classes, std::back_inserter(found), [&](ClassId id) {
    return graph_.classes()[id].name.starts_with(prefix) && graph_.classes()[id].has_class_file;
  });
  std::ranges::sort(found, {},
                    [&](ClassId id) -> const std::string& { return graph_.classes()[id].name; });
  return found;
}

// A loader that defines classes without a code source may still have a class path.
const std::vector<classes::Location>& SiteSearch::locations_of(ClassId id) {
  const LoaderId loader = graph_.shape(id).loader;
  const NodeId source = code_source_of(graph_, id);
  const auto [entry, is_new] = locations_.try_emplace({loader, source});
  if (!is_new) return entry->second;
  for (const NodeId url : source == kNull ? class_path_of(graph_, loader) : std::vector{source})
    entry->second.push_back(
        classes::location_of(read_string(graph_, follow_fields(graph_, url, "path"))));
  return entry->second;
}

// A host such as Jetty unpacks each generation into a folder that it deletes with it, so only the
// newest still has its files. A dump lists the classes of the newest loader first.
ClassId SiteSearch::newest_generation_of(ClassId id) const {
  const auto loader_type = [&](ClassId each) {
    const NodeId loader = graph_.loader(graph_.shape(each).loader).node;
    return loader == kNull ? kNoClass : graph_.class_of(loader);
  };
  const ClassId newest = graph_.classes().first_named(graph_.classes()[id].name);
  return newest != kNoClass && loader_type(newest) == loader_type(id) ? newest : id;
}

// A host such as sbt runs a copy of the project's jar, and deletes it afterwards. The original is
// still where the project's build put it.
std::vector<classes::Location> SiteSearch::originals_of(ClassId id) {
  std::vector<classes::Location> originals;
  for (classes::Location location : locations_of(id)) {
    if (location.empty()) continue;
    for (const fs::path& file : sources_.files_named(fs::path(location.front()).filename())) {
      location.front() = file;
      originals.push_back(location);
    }
  }
  return originals;
}

const SiteSearch::ReadClass& SiteSearch::read(ClassId id) {
  const auto [entry, is_new] = read_.try_emplace(id);
  ReadClass& read = entry->second;
  if (!is_new) return read;
  const std::string& name = graph_.classes()[id].name;
  std::string why = "the dump does not say where it is, or it is gone";
  std::optional<std::string> bytes = class_path_.read(name, locations_of(id), why);
  if (!bytes) bytes = class_path_.read(name, locations_of(newest_generation_of(id)), why);
  if (!bytes) bytes = class_path_.read(name, originals_of(id), why);
  if (bytes) {
    bytes_read_ += bytes->size();
    read.bytes = std::move(*bytes);
    try {
      read.file = classes::parse_class_file(read.bytes);
      return read;
    } catch (const hprof::Damage& damage) {
      why = fmt::format("it is damaged {}", damage.what());
    }
  }
  read.problem = fmt::format("The class file of {} cannot be read: {}.", name, why);
  return read;
}

// It reads in ever wider circles around the culprit and the field. The last is the leaked loader.
Answer SiteSearch::answer(const SiteQuestion& question) {
  classes::SiteRanking ranking(question.clues);
  std::string problem;
  std::set<std::string_view> seen;
  const auto read_all = [&](LoaderId loader, std::string_view prefix) {
    for (const ClassId id : classes_named(loader, prefix)) {
      if (seen.size() >= kMostClasses || bytes_read_ > kMostBytes) return;
      if (!seen.insert(graph_.classes()[id].name).second) continue;
      const ReadClass& each = read(id);
      if (each.problem.empty()) ranking.add(each.file);
      if (problem.empty()) problem = each.problem;
    }
  };
  const size_t circles = question.looks_far ? kCircles : 1;
  for (size_t circle = 0; circle < circles && !ranking.is_confident(); ++circle) {
    for (const ClassId centre : question.centres)
      read_all(graph_.shape(centre).loader,
               circles_around(graph_.classes()[centre].name).at(circle));
  }
  if (question.looks_far && !ranking.is_confident()) read_all(question.loader, "");
  Answer found{.sites = ranking.best()};
  for (Site& site : found.sites) sources_.complete(site);
  if (found.sites.empty()) {
    found.missing =
        problem.empty() ? "No code that was read makes or registers it directly." : problem;
  } else if (found.sites.front().line == 0) {
    found.missing = "Its class was compiled without line numbers.";
  }
  return found;
}

void give(const Answer& answer, Holding& holding) {
  Pin& pin = holding.pin;
  pin.sites = answer.sites;
  pin.sites_missing = answer.missing;
  // An executor that no field holds has no class of the leaked code on its path.
  if (pin.culprit.empty() && holding.route == kLeakedThread && !pin.sites.empty())
    pin.culprit = pin.sites.front().method.substr(0, pin.sites.front().method.rfind('.'));
}

}  // namespace

SiteQuestion site_question(const Graph& graph, const Attribution& attribution) {
  std::vector<ClassId> centres{attribution.culprit, attribution.diagnosis->suspect_class};
  if (const Link* field = field_of(attribution)) centres.push_back(field->declarer);
  std::erase_if(centres, [&](ClassId id) { return id == kNoClass || is_jdk_class(graph, id); });
  return {.clues = clues_of(graph, attribution),
          .centres = std::move(centres),
          .loader = attribution.diagnosis->loader};
}

void add_sites(const Graph& graph, const CodePlaces& places,
               std::span<const SiteQuestion> questions, std::span<Family> families) {
  SiteSearch search(graph, places);
  std::map<std::string_view, Answer> answers;
  for (const SiteQuestion& question : questions)
    answers.try_emplace(question.finding, search.answer(question));
  for (Family& family : families) {
    for (Holding& holding : family.holdings) {
      const Pin& pin = holding.pin;
      const auto answer = answers.find(pin.finding);
      if (answer != answers.end() && (!pin.carried || pin.fingerprint == pin.finding))
        give(answer->second, holding);
    }
  }
}

}  // namespace leakloop::leaks
