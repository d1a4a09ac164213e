#include "analyzers/leaks/tracer.h"

#include <algorithm>
#include <memory>

#include "analyzers/leaks/class_values.h"
#include "analyzers/model/result.h"

namespace leakloop::leaks {
namespace {

using namespace heap;

constexpr size_t kDuplicatesShown = 10;

enum class Hold : uint8_t { kNone, kStrong, kSoft, kFinalizer };

using DiagnosesByFamily = std::map<const LoaderFamily*, std::vector<const Diagnosis*>>;

// What the cost of a leak is computed from, once the search and its memory are gone.
struct Reach {
  Bitmap outside;
  Bitmap strong;
  std::vector<Edge> entries;  // Where the suspects' worlds are entered from outside.
  std::vector<std::vector<LoaderId>> suspects;  // Of each family.
};

class Tracer {
 public:
  Tracer(const Graph& graph, const Families& families, const Roots& roots,
         const TraceRequest& request)
      : graph_(graph),
        families_(families),
        roots_(roots),
        request_(request),
        search_(graph),
        holds_(graph.loaders().size()),
        is_suspect_(graph.loaders().size()),
        trails_(graph, roots, search_, [this](LoaderId loader) { return is_settled(loader); }),
        diagnostician_(graph, families, trails_,
                       [this](LoaderId loader) { return is_suspect(loader); }) {}

  void run() {
    for (const LoaderId loader : request_.candidates) {
      search_.gate(loader);
      is_suspect_[index_of(loader)] = true;
    }
    roots_.explore(search_);
    find_direct_pins();
    for (const Diagnosis& diagnosis : pass_through_worlds(Hold::kStrong))
      pins_.push_back(diagnosis);
    reach_.strong = search_.passed();
    search_.follow(Strength::kSoft);
    past_strong_ = true;
    soft_holders_ = pass_through_worlds(Hold::kSoft);
    search_.follow(Strength::kFinal);
    pass_through_worlds(Hold::kFinalizer);
  }

  std::vector<NodeId> class_value_roots() const {
    if (request_.candidates.empty()) return {};
    return infer_class_value_roots(
        graph_, families_,
        {reach_.outside, search_.passed(), [this](LoaderId loader) { return is_suspect(loader); }});
  }

  std::vector<Family> report() {
    for (const LoaderFamily& family : families_.all()) reach_.suspects.push_back(accuse(family));
    std::erase_if(pins_, [&](const Diagnosis& pin) { return !is_suspect(pin.loader); });
    DiagnosesByFamily pins = by_family(pins_);
    DiagnosesByFamily soft_holders = by_family(soft_holders_);

    std::vector<Family> found;
    for (const LoaderFamily& family : families_.all()) {
      const std::vector<LoaderId>& suspects = reach_.suspects[found.size()];
      const auto count = [&](Hold hold) { return static_cast<int>(held(family, hold).size()); };
      found.push_back({
          .type = family.type,
          .name = family.name,
          .strong = count(Hold::kStrong),
          .soft = count(Hold::kSoft),
          .finalizing = count(Hold::kFinalizer),
          .unexplained = count(Hold::kNone),
          .suspects = static_cast<int>(suspects.size()),
          .stale = static_cast<int>(std::ranges::count_if(
              suspects, [&](LoaderId loader) { return families_.is_stale(loader); })),
          .holdings = make_holdings(pins[&family], families_, graph_, roots_, trails_),
          .pathless = pathless_candidates(family),
          .soft_holders =
              pins_of(make_holdings(soft_holders[&family], families_, graph_, roots_, trails_)),
          .duplicates = duplicate_classes(graph_, suspects, kDuplicatesShown),
      });
    }
    return found;
  }

  Reach take_reach() { return std::move(reach_); }

 private:
  bool is_suspect(LoaderId loader) const { return is_suspect_[index_of(loader)]; }

  bool is_settled(LoaderId loader) const {
    if (is_permanent(graph_, loader)) return true;
    const LoaderFamily* family = families_.of(loader);
    return family != nullptr && family->members.size() == 1 && !is_suspect(loader) &&
           !families_.is_stale(loader) &&
           (!past_strong_ || holds_[index_of(loader)] == Hold::kStrong);
  }

  DiagnosesByFamily by_family(const std::vector<Diagnosis>& diagnoses) const {
    DiagnosesByFamily groups;
    for (const Diagnosis& each : diagnoses) groups[families_.of(each.loader)].push_back(&each);
    return groups;
  }

  std::vector<LoaderId> held(const LoaderFamily& family, Hold hold) const {
    std::vector<LoaderId> loaders;
    std::ranges::copy_if(family.members, std::back_inserter(loaders),
                         [&](LoaderId loader) { return holds_[index_of(loader)] == hold; });
    return loaders;
  }

  std::vector<HeldLoader> pathless_candidates(const LoaderFamily& family) const {
    std::vector<HeldLoader> loaders;
    for (const Hold hold : {Hold::kNone, Hold::kFinalizer}) {
      for (const LoaderId loader : held(family, hold)) {
        if (is_suspect(loader)) loaders.push_back(held_loader(loader, families_));
      }
    }
    return loaders;
  }

  std::vector<Edge> parked_entries() const {
    std::vector<Edge> entries;
    for (const auto& [loader, nodes] : search_.parked()) {
      for (const NodeId node : nodes) entries.push_back({search_.parent(node), node});
    }
    std::ranges::sort(entries);
    return entries;
  }

  // The generation in use is part of the outside, and may itself pin older ones.
  void find_direct_pins() {
    Bitmap scanned(graph_.node_limit());
    for (bool is_first = true; !search_.parked().empty(); is_first = false) {
      Bitmap parked(graph_.node_limit());
      for (const Edge& entry : parked_entries()) parked.set(entry.to);
      std::vector<Origin> root_entries;
      for (const Origin& origin : roots_.all()) {
        if (is_first && parked.test(origin.node)) root_entries.push_back(origin);
      }
      Bitmap passed = search_.passed();
      const std::vector<Edge> entries = edges_between(graph_, passed.without(scanned), parked);
      scanned = std::move(passed);
      std::ranges::move(diagnostician_.diagnose(entries, root_entries), std::back_inserter(pins_));
      if (!request_.spares_those_in_use || !release_those_in_use()) break;
    }
    reach_.outside = search_.passed();
    reach_.entries = parked_entries();
  }

  bool release_those_in_use() {
    std::vector<LoaderId> released;
    for (const auto& [family, diagnoses] : by_family(pins_)) {
      if (families_in_use_.contains(family)) continue;
      for (const LoaderId loader : guess_in_use(diagnoses, families_)) {
        families_in_use_.insert(family);
        is_suspect_[index_of(loader)] = false;
        released.push_back(loader);
      }
    }
    search_.open(released);
    return !released.empty();
  }

  // Opens the worlds that the search has come to, until it comes to no more. Returns how it
  // entered each, except where it stood when the direct pins were found.
  std::vector<Diagnosis> pass_through_worlds(Hold hold) {
    std::vector<Edge> entries;
    for (bool is_known = hold == Hold::kStrong; !search_.parked().empty(); is_known = false) {
      if (!is_known) std::ranges::copy(parked_entries(), std::back_inserter(entries));
      std::vector<LoaderId> loaders;
      for (const auto& [loader, nodes] : search_.parked()) loaders.push_back(loader);
      search_.open(loaders);
    }
    for (size_t index = 0; index < holds_.size(); ++index) {
      const bool reached = search_.reached(graph_.loaders()[index].node);
      if (reached && holds_[index] == Hold::kNone) holds_[index] = hold;
    }
    return diagnostician_.diagnose(entries, {});
  }

  std::vector<LoaderId> accuse(const LoaderFamily& family) {
    std::vector<LoaderId> suspects = held(family, Hold::kStrong);
    if (request_.needs_marks) {
      const std::vector<LoaderId> duplicates = with_duplicate_classes(graph_, suspects);
      const std::set<LoaderId> marked(duplicates.begin(), duplicates.end());
      for (const LoaderId loader : suspects) {
        if (!families_.is_stale(loader) && !marked.contains(loader)) {
          is_suspect_[index_of(loader)] = false;
        }
      }
    }
    std::erase_if(suspects, [&](LoaderId loader) { return !is_suspect(loader); });
    return suspects;
  }

  const Graph& graph_;
  const Families& families_;
  const Roots& roots_;
  const TraceRequest& request_;
  Search search_;
  std::vector<Hold> holds_;
  std::vector<bool> is_suspect_;
  bool past_strong_ = false;
  TrailFinder trails_;
  Diagnostician diagnostician_;
  std::vector<Diagnosis> pins_;
  std::vector<Diagnosis> soft_holders_;
  std::set<const LoaderFamily*> families_in_use_;
  Reach reach_;
};

// Cuts every edge into the suspects' worlds, and counts what is then out of reach.
void measure_freed(const Graph& graph, const Families& families, const Reach& reach,
                   std::span<const LoaderId> suspects, Family& family) {
  Search cut(graph, reach.outside);
  for (const LoaderId loader : suspects) cut.gate(loader);
  cut.explore(reach.entries);
  reach.strong.without(cut.passed()).for_each([&](NodeId node) {
    const Kind kind = graph.shape_of(node).kind;
    family.freed_bytes += static_cast<int64_t>(graph.shallow_size(node));
    if (kind == Kind::kLoader && families.of(graph.owner(node)) != nullptr) ++family.freed_loaders;
    if (kind == Kind::kClassObject && graph.classes()[graph.class_at(node)].element_size == 0) {
      ++family.freed_classes;
    }
  });
}

}  // namespace

std::vector<Family> trace(const Graph& graph, const Families& families,
                          const TraceRequest& request) {
  Roots roots(graph);
  std::unique_ptr<Tracer> tracer;
  std::vector<NodeId> maps;
  do {
    tracer.reset();
    for (const NodeId map : maps) roots.add_class_value_map(map);
    tracer = std::make_unique<Tracer>(graph, families, roots, request);
    tracer->run();
    maps = tracer->class_value_roots();
  } while (!maps.empty());

  std::vector<Family> found = tracer->report();
  const Reach reach = tracer->take_reach();
  tracer.reset();
  for (size_t index = 0; index < found.size(); ++index) {
    if (reach.suspects[index].empty()) continue;
    measure_freed(graph, families, reach, reach.suspects[index], found[index]);
  }
  return found;
}

}  // namespace leakloop::leaks
