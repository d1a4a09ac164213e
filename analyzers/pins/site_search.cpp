#include "analyzers/pins/site_search.h"

#include <algorithm>
#include <array>

#include "analyzers/heap/names.h"
#include "analyzers/heap/provenance.h"
#include "analyzers/pins/remedies.h"
#include "analyzers/pins/remover_calls.h"
#include "analyzers/pins/seen_sites.h"

namespace leakloop::pins {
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

// A thread that has only inherited a loader is found by the code that it runs.
ClassId made_class_of(const Attribution& attribution) {
  const bool is_by_thread = attribution.culprit == kNoClass && attribution.thread != nullptr;
  return is_by_thread ? attribution.thread->runs : attribution.culprit;
}

// The user's code may hand its objects to a class of another loader or jar, or to one that can take
// them back.
bool is_registry(const Graph& graph, ClassId id, const SiteQuestion& question) {
  const std::string& field = question.clues.field;
  const std::string_view owner = std::string_view(field).substr(0, field.rfind('.'));
  if (classes::outermost_class(graph.classes()[id].name) != classes::outermost_class(owner))
    return false;
  return question.has_remover || std::ranges::any_of(question.centres, [&](ClassId centre) {
           return graph.shape(centre).loader != graph.shape(id).loader ||
                  source_of(graph, centre) != source_of(graph, id);
         });
}

// Where the user's own line only leads there, the next site is the one that makes the pin.
std::string library_behind(const Graph& graph, classes::LoadedClasses& code,
                           const std::vector<Site>& sites) {
  const auto maker =
      std::ranges::find_if(sites, [](const Site& site) { return site.verb != "caused"; });
  if (maker == sites.end() || maker->path) return "";
  const ClassId id = graph.classes().first_named(maker->method.substr(0, maker->method.rfind('.')));
  return id == kNoClass ? "" : code.jar_of(id);
}

classes::Clues clues_of(const Graph& graph, const Attribution& attribution) {
  const Diagnosis& diagnosis = *attribution.diagnosis;
  const Api& api = api_behind(attribution);
  classes::Clues clues{
      .is_class_object = attribution.is_class_object, .calls = api.calls, .verb = api.verb};
  if (const ClassId made = made_class_of(attribution); made != kNoClass)
    clues.culprit = graph.classes()[made].name;
  clues.namesake = attribution.namesakes > 1 ? attribution.namesake : 0;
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

}  // namespace

NewParts new_parts_of(const Graph& graph, const Attribution& attribution) {
  const Diagnosis& diagnosis = *attribution.diagnosis;
  if (const ThreadProfile* thread = attribution.thread) {
    return new_parts_of_thread(
        diagnosis.thread,
        thread->owner == ThreadProfile::Owner::kLeakedExecutor ? thread->pool : kNull);
  }
  const std::span<const Hop> hops = diagnosis.trail.hops;
  const bool blames_root = diagnosis.suspect_hop == hops.size();
  return new_parts_on(graph, blames_root ? hops : hops.subspan(diagnosis.suspect_hop));
}

SiteQuestion site_question(const Graph& graph, const Attribution& attribution) {
  std::vector<ClassId> centres{made_class_of(attribution), attribution.diagnosis->suspect_class};
  if (const Link* field = field_of(attribution)) centres.push_back(field->declarer);
  std::erase_if(centres, [&](ClassId id) { return id == kNoClass || is_jdk_class(graph, id); });
  return {.clues = clues_of(graph, attribution),
          .centres = std::move(centres),
          .loader = graph.owner(end_of(attribution.diagnosis->trail)),
          .new_parts = {new_parts_of(graph, attribution)}};
}

// It reads in ever wider circles around the culprit and the field. The last is the culprit's
// loader.
FoundSites find_sites(const Graph& graph, classes::LoadedClasses& code,
                      const SiteQuestion& question) {
  classes::SiteRanking ranking(question.clues);
  FoundSites found;
  std::set<std::string_view> seen;
  const auto read_all = [&](LoaderId loader, std::string_view prefix) {
    for (const ClassId id : code.named(loader, prefix)) {
      if (seen.size() >= kMostClasses || code.bytes_read() > kMostBytes) return;
      const std::string& name = graph.classes()[id].name;
      if (!seen.insert(name).second) continue;
      const classes::LoadedClasses::ReadClass& each = code.read(id);
      if (each.problem.empty()) {
        ranking.add(each.file, is_registry(graph, id, question));
      } else if (found.unread_class.empty()) {
        found.unread_class = name;
        found.why_unread = each.problem;
      }
    }
  };
  const size_t circles = question.looks_far ? kCircles : 1;
  for (size_t circle = 0; circle < circles && !ranking.is_confident(); ++circle) {
    for (const ClassId centre : question.centres)
      read_all(graph.shape(centre).loader, circles_around(graph.classes()[centre].name).at(circle));
  }
  if (question.looks_far && !ranking.is_confident()) read_all(question.loader, "");
  found.sites = ranking.best();
  for (Site& site : found.sites) code.add_source_to(site);

  const Testimony::Sighting sighting = Testimony(graph).likeliest_among(question.new_parts);
  add_seen_sites(graph, code, question, sighting, found.sites);
  found.stack = sighting.stack;
  for (const NodeId part : question.new_parts.front()) {
    if (part != kNull) found.new_classes.push_back(graph.type_of(part).name);
  }
  found.library = library_behind(graph, code, found.sites);
  return found;
}

void give(const FoundSites& found, Pin& pin) {
  pin.sites = found.sites;
  pin.stack = found.stack;
  if (!pin.explanation) return;
  pin.explanation->new_classes = found.new_classes;
  pin.explanation->library = found.library;
  pin.explanation->sought_sites = true;
  pin.explanation->unread_class = found.unread_class;
  pin.explanation->why_unread = found.why_unread;
}

void explain_code(const Graph& graph, classes::LoadedClasses& code, SiteQuestion question,
                  Pin& pin) {
  question.has_remover = pin.limit.kind == Limit::Kind::kEmptiedElsewhere;
  give(find_sites(graph, code, question), pin);
  note_calls_of_remover(graph, code, question, pin);
}

}  // namespace leakloop::pins
