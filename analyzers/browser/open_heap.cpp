#include "analyzers/browser/open_heap.h"

#include <set>

#include <fmt/format.h>

#include "analyzers/loaders/ages.h"
#include "analyzers/objects/examine.h"
#include "analyzers/objects/one_dump.h"

namespace leakloop::browser {
namespace {

using namespace heap;

// The run knows each pin's state and has found its sources. Only the open dump knows which objects
// lie on its path. Each side gets what the other knows.
void reconcile(RecordedRun& run, std::vector<Family>& families) {
  std::map<std::pair<std::string, std::string>, Pin*> fresh;  // By family and fingerprint.
  std::map<std::string, Pin*> by_fingerprint;
  for (Family& family : families) {
    for (Holding& holding : family.holdings)
      by_fingerprint[holding.pin.fingerprint] = fresh[{family.name, holding.pin.fingerprint}] =
          &holding.pin;
    for (Pin& pin : family.soft_holders) by_fingerprint.try_emplace(pin.fingerprint, &pin);
  }
  const auto exchange = [](Pin& recorded, Pin& traced) {
    recorded.root = traced.root;
    recorded.path = traced.path;
    traced = recorded;
  };
  for (Leak& leak : run.result.leaks) {
    for (Pin& pin : leak.pins) {
      const auto traced = fresh.find({leak.family, pin.fingerprint});
      if (leak.target == run.dump.target && traced != fresh.end()) exchange(pin, *traced->second);
    }
  }
  for (Note& note : run.result.notes) {
    for (Pin& pin : note.pins) {
      const auto traced = by_fingerprint.find(pin.fingerprint);
      if (note.target == run.dump.target && traced != by_fingerprint.end())
        exchange(pin, *traced->second);
    }
  }
}

std::map<int, int> generations_in(const DumpFindings& dump) {
  std::map<int, int> generations;
  const auto add = [&](const std::vector<HeldLoader>& loaders) {
    for (const HeldLoader& loader : loaders) generations[loader.index] = loader.generation;
  };
  for (const Family& family : dump.families) {
    for (const Holding& holding : family.holdings) add(holding.loaders);
    add(family.pathless);
    add(family.softly_held);
  }
  return generations;
}

std::vector<Pin*> pins_of_objects(RecordedRun& run) {
  std::vector<Pin*> found;
  const auto add = [&](const std::string& target, std::vector<Pin>& pins) {
    for (Pin& pin : pins) {
      if (pin.pile && target == run.dump.target) found.push_back(&pin);
    }
  };
  for (Leak& leak : run.result.leaks) add(leak.target, leak.pins);
  for (Note& note : run.result.notes) add(note.target, note.pins);
  return found;
}

std::vector<LoaderId> old_loaders_in(const DumpFindings& dump) {
  std::vector<LoaderId> loaders;
  for (const auto& [index, generation] : generations_in(dump))
    loaders.push_back(LoaderId{static_cast<uint32_t>(index)});
  return loaders;
}

loaders::Examined examine(OpenHeap& heap, const classes::CodePlaces& code) {
  if (!heap.run) {
    loaders::Examined examined =
        loaders::examine_for_browsing(heap.graph, heap.roots, heap.families, code);
    objects::complete_analysis(heap.graph, code, examined.analysis);
    return examined;
  }
  loaders::Examined examined{.families = loaders::examine_again(
                                 heap.graph, heap.roots, heap.families, heap.run->dump, code)};
  reconcile(*heap.run, examined.families);
  objects::trace_again(heap.graph, old_loaders_in(heap.run->dump), pins_of_objects(*heap.run));
  return examined;
}

void add_classes_without_instances(const Graph& graph, const Rankings& rankings, Table& histogram) {
  std::set<std::string_view> names;
  for (const JavaClass& type : graph.classes().all()) {
    if (type.record->address != 0 && rankings.named(type.name)->instances.empty())
      names.insert(type.name);
  }
  for (const std::string_view name : names)
    histogram.rows.push_back({int64_t{0}, int64_t{0}, int64_t{0}, std::string(name)});
}

}  // namespace

OpenHeap::OpenHeap(const Dump& dump, const classes::CodePlaces& code,
                   std::optional<RecordedRun> recorded)
    : graph(dump),
      roots(graph),
      run(std::move(recorded)),
      families(graph, /*pool_strays=*/run.has_value()),
      examined(examine(*this, code)),
      tree(graph, roots.nodes()),
      search(graph),
      referrers(graph),
      rankings(graph, tree),
      summary(views::summary(dump).front()),
      histogram(views::histogram(graph, tree, views::Grouping::kClass, SIZE_MAX).front()),
      duplicates(views::duplicates(graph, SIZE_MAX).front()),
      loader_totals(views::totals_by_loader(graph, tree)),
      loader_seniority(loaders::seniority_of_loaders(graph)) {
  using enum Strength;
  roots.explore(search);
  for (const Strength strength : {kStrong, kSoft, kWeak, kFinal, kPhantom}) {
    search.follow(strength);
    reached[strength] = search.passed();
  }
  add_classes_without_instances(graph, rankings, histogram);
  for (const Family& family : examined.families) {
    for (const Holding& holding : family.holdings) {
      for (const HeldLoader& loader : holding.loaders)
        holdings_by_loader[loader.index].push_back(&holding);
    }
  }
  if (run) generations_by_loader = generations_in(run->dump);
  for (uint32_t index = 0; index < graph.loaders().size(); ++index) {
    const auto generation = generations_by_loader.find(static_cast<int>(index));
    loader_texts.push_back(fmt::format("{} {}{}", views::loader_name(graph, LoaderId{index}),
                                       views::state_of(graph, tree, LoaderId{index}),
                                       generation == generations_by_loader.end()
                                           ? ""
                                           : fmt::format(" of iteration {}", generation->second)));
  }
}

std::optional<Strength> OpenHeap::strength_of(NodeId node) const {
  for (const auto& [strength, nodes] : reached) {
    if (nodes.test(node)) return strength;
  }
  return std::nullopt;
}

}  // namespace leakloop::browser
