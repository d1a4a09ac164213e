#include "analyzers/leaks/site_search.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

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

}  // namespace

classes::Clues SiteSearch::clues_of(const Attribution& attribution) const {
  const Diagnosis& diagnosis = *attribution.diagnosis;
  const Remedy& remedy = remedy_for(attribution);
  classes::Clues clues{
      .is_class_object = attribution.is_class_object, .calls = remedy.calls, .verb = remedy.verb};
  if (attribution.culprit != kNoClass) clues.culprit = graph_.classes()[attribution.culprit].name;
  // An executor of the leaked code's own class is best found by where it is made.
  const ThreadProfile* thread = attribution.thread;
  const bool is_own_pool = thread != nullptr && thread->pool != kNull &&
                           graph_.class_of(thread->pool) == attribution.culprit;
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

const SiteSearch::ReadClass& SiteSearch::read(ClassId id) {
  const auto [entry, is_new] = read_.try_emplace(id);
  ReadClass& read = entry->second;
  if (!is_new) return read;
  const std::string& name = graph_.classes()[id].name;
  std::string why = "the dump does not say where it is, or it is gone";
  if (std::optional<std::string> bytes = class_path_.read(name, locations_of(id), why)) {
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
void SiteSearch::add_sites(const Attribution& attribution, bool looks_far, Pin& pin) {
  std::vector<ClassId> centres{attribution.culprit, attribution.diagnosis->suspect_class};
  if (const Link* field = field_of(attribution)) centres.push_back(field->declarer);
  std::erase_if(centres, [&](ClassId id) { return id == kNoClass || is_jdk_class(graph_, id); });

  classes::SiteRanking ranking(clues_of(attribution));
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
  for (size_t circle = 0; circle < (looks_far ? kCircles : 1) && !ranking.is_confident();
       ++circle) {
    for (const ClassId centre : centres)
      read_all(graph_.shape(centre).loader,
               circles_around(graph_.classes()[centre].name).at(circle));
  }
  if (looks_far && !ranking.is_confident()) read_all(attribution.diagnosis->loader, "");
  pin.sites = ranking.best();
  for (Site& site : pin.sites) sources_.complete(site);
  if (pin.sites.empty()) {
    pin.sites_missing =
        problem.empty() ? "No code that was read makes or registers it directly." : problem;
  } else if (pin.sites.front().line == 0) {
    pin.sites_missing = "Its class was compiled without line numbers.";
  }
}

}  // namespace leakloop::leaks
