#include "analyzers/leaks/examine.h"

#include <algorithm>

#include "analyzers/leaks/tracer.h"
#include "support/error.h"
#include "support/text.h"

namespace leakloop::leaks {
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

int total(std::span<const Family> families, std::span<const std::string> types,
          int Family::* count) {
  int sum = 0;
  for (const Family& family : families) {
    if (matches_any(types, family.type, family.name)) sum += family.*count;
  }
  return sum;
}

void add_notes(Analysis& analysis, const hprof::Catalog& catalog) {
  if (!analysis.leaks.empty()) {
    analysis.notes.push_back(
        {.kind = NoteKind::kSingleDump,
         .text = "One dump cannot tell a bounded cache from a leak. `leakloop run` repeats the "
                 "redeploy, and shows whether these loaders keep growing."});
  }
  if (catalog.dumps_in_file > 1) {
    analysis.notes.push_back(
        {.kind = NoteKind::kSeveralDumps,
         .text = fmt::format("The file holds {} dumps; this is the last.", catalog.dumps_in_file)});
  }
  if (!catalog.damage.empty()) {
    analysis.notes.push_back(
        {.kind = NoteKind::kPartial,
         .text = fmt::format("This is a partial analysis: the dump is damaged {}. Roots and "
                             "references may be missing, so a leak may go unseen.",
                             catalog.damage)});
  }
}

}  // namespace

Analysis analyze(const Graph& graph, std::span<const std::string> named) {
  const Families families(graph, /*pool_strays=*/false);
  TraceRequest request{.candidates = named.empty() ? marked_loaders(graph, families)
                                                   : named_loaders(families, named),
                       .needs_marks = named.empty()};
  if (!named.empty() && request.candidates.empty()) {
    throw InputError("{}: no loader fits --loader {}; `leakloop inspect DUMP loaders` lists them",
                     graph.dump().name(), named.front());
  }
  std::vector<Family> found = trace(graph, families, request);
  if (!named.empty() && total(found, named, &Family::suspects) == 0) {
    request.history.allowed = RouteSizes();  // The user asked, so show even those in use.
    found = trace(graph, families, request);
  }

  const hprof::Catalog& catalog = graph.dump().catalog();
  Analysis analysis{
      .file = graph.dump().name(), .counts = catalog.counts, .partial = !catalog.damage.empty()};
  for (const Family& family : found) {
    if (family.suspects > 0) analysis.leaks.push_back(leak_of(family));
    if (!family.soft_holders.empty()) analysis.notes.push_back(soft_only_note(family));
  }
  std::ranges::stable_sort(analysis.leaks, std::greater(), &Leak::retained_bytes);
  add_notes(analysis, catalog);
  return analysis;
}

std::vector<Family> examine(const Graph& graph, std::span<const std::string> types,
                            const std::vector<Family>* earlier) {
  const Families families(graph, /*pool_strays=*/true);
  TraceRequest request{.candidates = named_loaders(families, types)};
  if (earlier == nullptr) return trace(graph, families, request);
  RouteSizes in_use_before;
  for (const Family& family : *earlier) {
    in_use_before.insert(family.routes_in_use.begin(), family.routes_in_use.end());
    for (const Pin& pin : family.pins) request.history.sizes.emplace(pin.route, pin.loaders);
  }
  request.history.sizes.insert(in_use_before.begin(), in_use_before.end());
  std::vector<Family> found = trace(graph, families, request);

  // A loader that is pinned only once looks like one in use. If too few are left to account for
  // the growth, trust only the routes that were in use before, and then none.
  const int growth = total(found, types, &Family::strong) - total(*earlier, types, &Family::strong);
  const int expected = growth > 1 ? growth - 1 : growth;  // One may be the first to be in use.
  for (const RouteSizes& routes : {in_use_before, RouteSizes()}) {
    if (total(found, types, &Family::suspects) >= expected) break;
    request.history.allowed = routes;
    found = trace(graph, families, request);
  }
  return found;
}

}  // namespace leakloop::leaks
