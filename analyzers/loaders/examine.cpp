#include "analyzers/loaders/examine.h"

#include <algorithm>

#include "analyzers/heap/out_of_memory.h"
#include "analyzers/loaders/ages.h"
#include "analyzers/loaders/trace.h"
#include "support/error.h"
#include "support/text.h"

namespace leakloop::loaders {
namespace {

using namespace heap;

std::vector<LoaderId> named_loaders(const Families& families, std::span<const std::string> globs) {
  std::vector<LoaderId> loaders;
  for (const LoaderFamily& family : families.all()) {
    if (!matches_any(globs, family.type, family.name)) continue;
    loaders.insert(loaders.end(), family.members.begin(), family.members.end());
  }
  return loaders;
}

std::vector<LoaderId> marked_loaders(const Graph& graph, const Families& families) {
  std::set<LoaderId> loaders;
  for (const LoaderFamily& family : families.all()) {
    for (const LoaderId loader : with_duplicate_classes(graph, family.members)) {
      loaders.insert(loader);
    }
    for (const LoaderId loader : family.members) {
      if (families.is_stale(loader)) loaders.insert(loader);
    }
  }
  return {loaders.begin(), loaders.end()};
}

// `matches` has the life of each loader.
std::vector<LoaderId> old_members(const LoaderFamily& family, const Families& families,
                                  const Lives& lives, const std::vector<const Life*>& matches) {
  int newest = 0;
  for (const LoaderId loader : family.members) {
    if (const Life* life = matches[index_of(loader)]) newest = std::max(newest, life->generation);
  }
  std::vector<LoaderId> old;
  std::ranges::copy_if(family.members, std::back_inserter(old), [&](LoaderId loader) {
    const Life* life = matches[index_of(loader)];
    return life != nullptr && lives.is_old(*life, families.is_stale(loader), newest);
  });
  return old;
}

void add_ages(std::vector<HeldLoader>& loaders, const std::vector<const Life*>& matches) {
  for (HeldLoader& loader : loaders) {
    const Life& life = *matches[static_cast<size_t>(loader.index)];
    loader.generation = life.generation;
    loader.born = life.born;
    loader.life = life.id;
  }
  std::ranges::stable_sort(loaders, {}, &HeldLoader::generation);
}

void add_notes(Analysis& analysis, const Graph& graph, const Roots& roots) {
  const hprof::Catalog& catalog = graph.dump().catalog();
  const auto add = [&](NoteKind kind, Remark remark) {
    analysis.notes.push_back({.kind = kind, .remark = std::move(remark)});
  };
  if (roots.are_names_wiped()) add(NoteKind::kWiped, remark::WipedDump());
  if (!analysis.leaks.empty()) add(NoteKind::kSingleDump, remark::SingleDump());
  if (catalog.dumps_in_file > 1)
    add(NoteKind::kSeveralDumps, remark::SeveralDumps{static_cast<int64_t>(catalog.dumps_in_file)});
  if (!catalog.damage.empty()) add(NoteKind::kPartial, remark::DamagedDump{catalog.damage});
}

Examined trace_old_loaders(const Graph& graph, Roots& roots, const Families& families,
                           std::span<const std::string> named, const classes::CodePlaces& code,
                           bool with_each_path) {
  TraceRequest request{.candidates = named.empty() ? marked_loaders(graph, families)
                                                   : named_loaders(families, named),
                       .needs_marks = named.empty(),
                       .spares_those_in_use = true,
                       .with_each_path = with_each_path,
                       .code = code};
  if (!named.empty() && request.candidates.empty()) {
    throw InputError("{}: no loader fits --loader {}; `leakloop inspect DUMP loaders` lists them",
                     graph.dump().name(), named.front());
  }
  std::vector<Family> found = trace(graph, roots, families, request);
  const auto has_old_loaders = [](const Family& family) { return family.old_loaders > 0; };
  if (!named.empty() && std::ranges::none_of(found, has_old_loaders)) {
    request.spares_those_in_use = false;  // The user asked, so show even those.
    found = trace(graph, roots, families, request);
  }

  const hprof::Catalog& catalog = graph.dump().catalog();
  Analysis analysis{
      .file = graph.dump().name(), .counts = catalog.counts, .partial = !catalog.damage.empty()};
  for (const Family& family : found) {
    if (family.old_loaders > 0) analysis.leaks.push_back(leak_of(family));
    for (const Holding& holding : family.holdings)
      std::ranges::transform(holding.loaders, std::back_inserter(analysis.old_loaders),
                             &HeldLoader::index);
    using enum remark::SoftlyHeld::Outlook;
    if (!family.soft_holders.empty())
      analysis.notes.push_back(
          soft_only_note(family, {.outlook = family.in_gradle ? kUnknown : kFreedInTime}));
  }
  std::ranges::stable_sort(analysis.leaks, std::greater(), &Leak::retained_bytes);
  if (const Thread* thread = roots.thread_out_of_memory())
    analysis.out_of_memory = describe_error(graph, *thread);
  add_notes(analysis, graph, roots);
  return {std::move(analysis), std::move(found)};
}

// A dump's loaders have the same indexes whenever it is read.
std::vector<LoaderId> recorded_old_loaders(const Graph& graph, const Families& families,
                                           const DumpFindings& recorded) {
  std::set<LoaderId> old;
  const auto add = [&](const std::vector<HeldLoader>& loaders, const std::string& type) {
    for (const HeldLoader& loader : loaders) {
      const LoaderId id{static_cast<uint32_t>(loader.index)};
      if (index_of(id) >= graph.loaders().size() || families.of(id) == nullptr ||
          families.of(id)->type != type) {
        throw InputError("{}: is not the dump that the run examined", graph.dump().name());
      }
      old.insert(id);
    }
  };
  for (const Family& family : recorded.families) {
    for (const Holding& holding : family.holdings) add(holding.loaders, family.type);
    add(family.pathless, family.type);
    add(family.softly_held, family.type);
  }
  return {old.begin(), old.end()};
}

}  // namespace

Analysis analyze(const Graph& graph, std::span<const std::string> named,
                 const classes::CodePlaces& code) {
  Roots roots(graph);
  const Families families(graph, /*pool_strays=*/false);
  return trace_old_loaders(graph, roots, families, named, code, /*with_each_path=*/false).analysis;
}

Analysis analyze(const Graph& graph, LoaderId loader, const classes::CodePlaces& code) {
  Roots roots(graph);
  const Families families(graph, /*pool_strays=*/false);
  Analysis analysis{.file = graph.dump().name(), .counts = graph.dump().catalog().counts};
  for (const Family& family :
       trace(graph, roots, families, {.candidates = {loader}, .code = code})) {
    if (family.old_loaders > 0) analysis.leaks.push_back(leak_of(family));
  }
  return analysis;
}

Examined examine_for_browsing(const Graph& graph, Roots& roots, const Families& families,
                              const classes::CodePlaces& code) {
  return trace_old_loaders(graph, roots, families, {}, code, /*with_each_path=*/true);
}

std::vector<Family> examine_again(const Graph& graph, Roots& roots, const Families& families,
                                  const DumpFindings& recorded, const classes::CodePlaces& code) {
  return trace(graph, roots, families,
               {.candidates = recorded_old_loaders(graph, families, recorded),
                .with_each_path = true,
                .code = code});
}

std::vector<LoaderId> old_loaders_of(const Graph& graph, const Lives& lives) {
  const Families families(graph, /*pool_strays=*/true);
  const std::vector<const Life*> matches = match_lives(graph, lives);
  std::vector<LoaderId> old;
  for (const LoaderFamily& family : families.all())
    std::ranges::copy(old_members(family, families, lives, matches), std::back_inserter(old));
  return old;
}

std::vector<LoaderId> old_loaders_of(const Graph& graph) {
  return marked_loaders(graph, Families(graph, /*pool_strays=*/false));
}

std::vector<Family> examine(const Graph& graph, const Lives& lives,
                            std::span<const std::string> ignored, const classes::CodePlaces& code) {
  Roots roots(graph);
  const Families families(graph, /*pool_strays=*/true);
  const std::vector<const Life*> matches = match_lives(graph, lives);
  TraceRequest request{.code = code};
  for (const LoaderFamily& family : families.all()) {
    if (matches_any(ignored, family.type, family.name)) continue;
    std::ranges::copy(old_members(family, families, lives, matches),
                      std::back_inserter(request.candidates));
  }
  std::vector<Family> found = trace(graph, roots, families, request);
  for (Family& family : found) {
    for (Holding& holding : family.holdings) add_ages(holding.loaders, matches);
    add_ages(family.pathless, matches);
    add_ages(family.softly_held, matches);
  }
  return found;
}

}  // namespace leakloop::loaders
