#include "analyzers/loaders/trace.h"

#include <algorithm>
#include <memory>

#include "analyzers/heap/edges_between.h"
#include "analyzers/loaders/carriers.h"
#include "analyzers/loaders/class_values.h"
#include "analyzers/loaders/freed.h"
#include "analyzers/loaders/in_use.h"
#include "analyzers/loaders/worlds.h"
#include "analyzers/model/result.h"
#include "analyzers/pins/limit_search.h"
#include "analyzers/pins/tracer.h"
#include "support/parallel.h"
#include "support/text.h"

namespace leakloop::loaders {
namespace {

using namespace heap;
using namespace pins;

constexpr size_t kDuplicatesShown = 10;

enum class Hold : uint8_t { kNone, kStrong, kSoft, kFinalizer };

using DiagnosesByFamily = std::map<const LoaderFamily*, std::vector<const Diagnosis*>>;

// What is left to do once the search and its memory are gone.
struct Traced {
  std::vector<Family> families;                    // Without pins and costs.
  std::vector<std::vector<LoaderId>> old_loaders;  // Of each family.
  PinMaker::Made strong;
  PinMaker::Made soft;
  Reach reach;
  LimitQuestions strong_holders;
  LimitQuestions soft_holders;
};

HeldLoader held_loader(LoaderId loader, const Families& families) {
  return {.index = static_cast<int>(index_of(loader)), .closed = families.is_stale(loader)};
}

Holding holding_of(MadePin made, const Families& families) {
  Holding holding{std::move(made.pin), std::move(made.route)};
  for (const LeftoverId world : made.held)
    holding.loaders.push_back(held_loader(loader_of(world), families));
  for (auto& [world, path] : made.paths) holding.paths[static_cast<int>(world)] = std::move(path);
  return holding;
}

class WorldSearch {
 public:
  WorldSearch(const Graph& graph, const Families& families, const Roots& roots,
              const TraceRequest& request)
      : graph_(graph),
        families_(families),
        roots_(roots),
        request_(request),
        search_(graph),
        holds_(graph.loaders().size()),
        worlds_(graph, families),
        tracer_(graph, roots, search_, worlds_),
        carriers_(graph, roots, families, search_) {}

  void run() {
    for (const LoaderId loader : request_.candidates) {
      search_.gate(loader);
      worlds_.set_old(loader, true);
    }
    roots_.explore(search_);
    find_direct_pins();
    find_pins_in_worlds();
    for (uint32_t index = 0; index < holds_.size(); ++index) {
      if (holds_[index] != Hold::kStrong) worlds_.unsettle(LoaderId{index});
    }
    search_.follow(Strength::kSoft);
    soft_holders_ = tracer_.diagnose(open_weakly_held(Hold::kSoft));
    search_.follow(Strength::kFinal);
    open_weakly_held(Hold::kFinalizer);
  }

  std::vector<NodeId> class_value_roots() const {
    if (request_.candidates.empty()) return {};
    const auto is_old_loader = [this](LoaderId loader) { return is_old(loader); };
    return infer_class_value_roots(graph_, families_,
                                   {reach_.outside, search_.passed(), is_old_loader});
  }

  Traced report() {
    std::vector<std::vector<LoaderId>> old_by_family;
    for (const LoaderFamily& family : families_.all())
      old_by_family.push_back(settle_old_loaders(family));
    const std::vector<Attribution> attributions = attribute_pins();
    PinMaker::Made strong = tracer_.make_pins(attributions, request_.with_each_path);
    LimitQuestions strong_holders = limit_questions(graph_, search_, worlds_, attributions);
    std::vector<Attribution> soft;
    soft.reserve(soft_holders_.size());
    for (const Diagnosis& each : soft_holders_) soft.push_back(attribute_plainly(graph_, each));
    PinMaker::Made soft_pins = tracer_.make_pins(soft);
    LimitQuestions soft_holders = limit_questions(graph_, search_, worlds_, soft);
    for (auto& [route, question] : soft_holders) question.wants_only_stated = true;
    reach_.dependents = find_dependents(graph_, search_, {graph_, roots_, search_, reach_.outside},
                                        reach_, std::move(removals_));
    const bool in_gradle =
        graph_.classes().first_named("org.gradle.launcher.daemon.server.Daemon") != kNoClass;

    std::vector<Family> found;
    for (const LoaderFamily& family : families_.all()) {
      const std::vector<LoaderId>& old_loaders = old_by_family[found.size()];
      const auto count = [&](Hold hold) { return static_cast<int>(held(family, hold).size()); };
      found.push_back({
          .type = family.type,
          .name = family.name,
          .strong = count(Hold::kStrong),
          .soft = count(Hold::kSoft),
          .finalizing = count(Hold::kFinalizer),
          .unexplained = count(Hold::kNone),
          .in_gradle = in_gradle,
          .old_loaders = static_cast<int>(old_loaders.size()),
          .stale = static_cast<int>(std::ranges::count_if(
              old_loaders, [&](LoaderId loader) { return families_.is_stale(loader); })),

          .pathless = candidates_held(family, {Hold::kNone, Hold::kFinalizer}),
          .softly_held = candidates_held(family, {Hold::kSoft}),

          .duplicates = duplicate_classes(graph_, old_loaders, kDuplicatesShown),
      });
    }
    return {std::move(found),       std::move(old_by_family), std::move(strong),
            std::move(soft_pins),   std::move(reach_),        std::move(strong_holders),
            std::move(soft_holders)};
  }

 private:
  bool is_old(LoaderId loader) const { return worlds_.is_old(loader); }

  DiagnosesByFamily by_family(const std::vector<Diagnosis>& diagnoses) const {
    DiagnosesByFamily groups;
    for (const Diagnosis& each : diagnoses) groups[families_.of(loader_of(each))].push_back(&each);
    return groups;
  }

  std::vector<LoaderId> held(const LoaderFamily& family, Hold hold) const {
    std::vector<LoaderId> loaders;
    std::ranges::copy_if(family.members, std::back_inserter(loaders),
                         [&](LoaderId loader) { return holds_[index_of(loader)] == hold; });
    return loaders;
  }

  std::vector<HeldLoader> candidates_held(const LoaderFamily& family,
                                          std::initializer_list<Hold> holds) const {
    std::vector<HeldLoader> loaders;
    for (const Hold hold : holds) {
      for (const LoaderId loader : held(family, hold)) {
        if (is_old(loader)) loaders.push_back(held_loader(loader, families_));
      }
    }
    return loaders;
  }

  // The generation in use is part of the outside, and may itself pin older ones.
  void find_direct_pins() {
    Bitmap scanned(graph_.node_limit());
    for (bool is_first = true; !search_.parked().empty(); is_first = false) {
      Bitmap parked(graph_.node_limit());
      for (const NodeId node : search_.parked_nodes()) parked.set(node);
      std::vector<Origin> root_entries;
      for (const Origin& origin : roots_.all()) {
        if (is_first && parked.test(origin.node)) root_entries.push_back(origin);
      }
      Bitmap passed = search_.passed();
      const std::vector<Edge> entries = edges_between(graph_, passed.without(scanned), parked);
      scanned = std::move(passed);
      std::ranges::move(tracer_.diagnose(entries, root_entries), std::back_inserter(pins_));
      if (!request_.spares_those_in_use || !release_those_in_use()) break;
    }
    reach_.outside = search_.passed();
    reach_.entries = search_.parked_nodes();
  }

  bool release_those_in_use() {
    std::vector<LoaderId> released;
    for (const auto& [family, diagnoses] : by_family(pins_)) {
      if (families_in_use_.contains(family)) continue;
      for (const LoaderId loader : guess_in_use(diagnoses, families_)) {
        families_in_use_.insert(family);
        worlds_.set_old(loader, false);
        released.push_back(loader);
      }
    }
    search_.open(released);
    return !released.empty();
  }

  void open_parked_worlds() {
    std::vector<LoaderId> loaders;
    for (const auto& [loader, nodes] : search_.parked()) loaders.push_back(loader);
    search_.open(loaders);
  }

  void note_holds(Hold hold) {
    for (size_t index = 0; index < holds_.size(); ++index) {
      const bool reached = search_.reached(graph_.loaders()[index].node);
      if (reached && holds_[index] == Hold::kNone) holds_[index] = hold;
    }
  }

  // Opens the worlds that the search has come to, round by round, until it comes to no more.
  void find_pins_in_worlds() {
    for (int round = 1; !search_.parked().empty(); ++round) {
      for (const auto& [loader, nodes] : search_.parked())
        carriers_.add(loader, round == 1 ? std::span<const NodeId>() : nodes, round);
      open_parked_worlds();
    }
    note_holds(Hold::kStrong);
    reach_.strong = search_.passed();
    pins_in_worlds_ =
        tracer_.diagnose(carriers_.entries(reach_.strong.without(reach_.outside), pins_));
  }

  // The same over weaker references. Returns a few of the edges by which it entered each world.
  std::vector<Edge> open_weakly_held(Hold hold) {
    constexpr size_t kMostEntries = 16;
    std::vector<Edge> entries;
    while (!search_.parked().empty()) {
      for (auto [loader, nodes] : search_.parked()) {
        std::ranges::sort(nodes);
        nodes.resize(std::min(nodes.size(), kMostEntries));
        for (const NodeId node : nodes) entries.push_back({search_.parent(node), node});
      }
      open_parked_worlds();
    }
    note_holds(hold);
    return entries;
  }

  // While the JVM compiles a method, it holds the method's loader by a JNI reference of its own.
  // That is no pin where it concerns a few loaders that have true pins.
  void drop_compilers_holds() {
    const auto may_be_compilers = [&](const Diagnosis& pin) {
      const NodeId root = pin.trail.origin.node;
      const ClassId type = graph_.class_at(root);
      return pin.trail.origin.kind == Origin::Kind::kJniGlobal && pin.trail.hops.empty() &&
             (type == kNoClass ? graph_.shape_of(root).kind == Kind::kLoader
                               : contains(graph_.classes()[type].name, "$$Lambda"));
    };
    std::set<LoaderId> compiled;
    std::set<LoaderId> pinned;
    for (const Diagnosis& pin : pins_)
      (may_be_compilers(pin) ? compiled : pinned).insert(loader_of(pin));
    if (compiled.size() > std::max<size_t>(2, pinned.size() / 2)) return;
    std::erase_if(pins_, [&](const Diagnosis& pin) {
      return may_be_compilers(pin) && pinned.contains(loader_of(pin));
    });
  }

  std::vector<Attribution> attribute_pins() {
    const auto is_spared = [&](const Diagnosis& pin) { return !is_old(loader_of(pin)); };
    std::erase_if(pins_, is_spared);
    std::erase_if(pins_in_worlds_, is_spared);
    drop_compilers_holds();
    tracer_.add_hidden(pins_, reach_.outside);

    const std::vector<const Diagnosis*> carried = carriers_.select_carried(pins_in_worlds_);
    std::vector<const Diagnosis*> own;
    for (const std::vector<Diagnosis>* list : {&pins_, &pins_in_worlds_}) {
      for (const Diagnosis& each : *list) {
        if (!std::ranges::binary_search(carried, &each)) own.push_back(&each);
      }
    }
    std::vector<Attribution> attributions = tracer_.attribute(own);
    for (const Attribution& each : attributions) removals_.push_back(removal_for(worlds_, each));
    carriers_.attribute(carried, attributions);
    return attributions;
  }

  // Without lives, a loader that bears no mark does not count as old after all.
  std::vector<LoaderId> settle_old_loaders(const LoaderFamily& family) {
    std::vector<LoaderId> old_loaders = held(family, Hold::kStrong);
    if (request_.needs_marks) {
      const std::vector<LoaderId> duplicates = with_duplicate_classes(graph_, old_loaders);
      const std::set<LoaderId> marked(duplicates.begin(), duplicates.end());
      for (const LoaderId loader : old_loaders) {
        if (!families_.is_stale(loader) && !marked.contains(loader)) {
          worlds_.set_old(loader, false);
        }
      }
    }
    std::erase_if(old_loaders, [&](LoaderId loader) { return !is_old(loader); });
    return old_loaders;
  }

  const Graph& graph_;
  const Families& families_;
  const Roots& roots_;
  const TraceRequest& request_;
  Search search_;
  std::vector<Hold> holds_;
  Worlds worlds_;
  Tracer tracer_;
  Carriers carriers_;
  std::vector<Diagnosis> pins_;  // From outside.
  std::vector<Diagnosis> pins_in_worlds_;
  std::vector<Diagnosis> soft_holders_;
  std::set<const LoaderFamily*> families_in_use_;
  std::vector<Removal> removals_;
  Reach reach_;
};

}  // namespace

std::vector<Family> trace(const Graph& graph, Roots& roots, const Families& families,
                          const TraceRequest& request) {
  std::unique_ptr<WorldSearch> search;
  std::vector<NodeId> maps;
  do {
    search.reset();
    for (const NodeId map : maps) roots.add_class_value_map(map);
    search = std::make_unique<WorldSearch>(graph, families, roots, request);
    search->run();
    maps = search->class_value_roots();
  } while (!maps.empty());

  Traced traced = search->report();
  side_by_side(
      [&] {
        classes::LoadedClasses code(graph, request.code);
        add_sites(graph, code, traced.strong);
        limits::Inquiry inquiry(graph, roots, code);
        add_limits(inquiry, traced.strong_holders, traced.strong);
        add_limits(inquiry, traced.soft_holders, traced.soft);
        add_remover_calls(graph, code, traced.strong);
        // Only a note shows these, and only the first few.
        constexpr size_t kMostSoftWithSites = 2;
        std::vector<SiteQuestion>& questions = traced.soft.questions;
        questions.resize(std::min(questions.size(), kMostSoftWithSites));
        for (SiteQuestion& question : questions) question.looks_far = false;
        add_sites(graph, code, traced.soft);
      },
      [&] {
        search.reset();
        measure_freed(graph, families, traced.reach, traced.old_loaders, traced.families);
      });
  const auto family_of = [&](const MadePin& made) -> Family& {
    return traced.families.at(static_cast<size_t>(made.family));
  };
  for (MadePin& made : traced.strong.pins) {
    Family& family = family_of(made);
    family.holdings.push_back(holding_of(std::move(made), families));
  }
  for (MadePin& made : traced.soft.pins)
    family_of(made).soft_holders.push_back(std::move(made.pin));
  return std::move(traced.families);
}

}  // namespace leakloop::loaders
