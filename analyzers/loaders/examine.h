#pragma once

// The questions about leaks that leakloop asks of a dump.

#include <span>
#include <string>
#include <vector>

#include "analyzers/classes/code_places.h"
#include "analyzers/heap/roots.h"
#include "analyzers/loaders/families.h"
#include "analyzers/model/lives.h"
#include "analyzers/model/result.h"

namespace leakloop::loaders {

// What looks leaked in a dump that stands alone? `named` holds globs on type or family that pick
// the old loaders by hand; if it is empty, marks and duplicate classes do.
Analysis analyze(const heap::Graph& graph, std::span<const std::string> named,
                 const classes::CodePlaces& code = {});

// What holds this one loader, whatever its marks say?
Analysis analyze(const heap::Graph& graph, heap::LoaderId loader, const classes::CodePlaces& code);

// How are all families held, and what pins their old loaders? Families that fit a glob of `ignored`
// get no pins.
std::vector<Family> examine(const heap::Graph& graph, const Lives& lives,
                            std::span<const std::string> ignored,
                            const classes::CodePlaces& code = {});

// The old loaders, ignored or not: by their lives, or else as far as marks and duplicates tell.
std::vector<heap::LoaderId> old_loaders_of(const heap::Graph& graph, const Lives& lives);
std::vector<heap::LoaderId> old_loaders_of(const heap::Graph& graph);

struct Examined {
  Analysis analysis;
  std::vector<Family> families;
};

// These are `analyze` and `examine` for the heap browser: each holding has a path to each of its
// loaders, and `roots` gains those that had to be inferred. The second takes its old loaders from
// what a run has recorded of this dump.
Examined examine_for_browsing(const heap::Graph& graph, heap::Roots& roots,
                              const Families& families, const classes::CodePlaces& code);
std::vector<Family> examine_again(const heap::Graph& graph, heap::Roots& roots,
                                  const Families& families, const DumpFindings& recorded,
                                  const classes::CodePlaces& code);

}  // namespace leakloop::loaders
