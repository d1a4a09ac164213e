#pragma once

#include <map>
#include <optional>
#include <vector>

#include "analyzers/browser/rankings.h"
#include "analyzers/browser/referrers.h"
#include "analyzers/loaders/examine.h"
#include "analyzers/views/views.h"

namespace leakloop::browser {

// The run that took a dump, and what it found in it.
struct RecordedRun {
  RunResult result;
  DumpFindings dump;
};

// A dump with all that takes long to compute, so that each page is quick.
struct OpenHeap {
  OpenHeap(const heap::Dump& dump, const classes::CodePlaces& code,
           std::optional<RecordedRun> recorded);

  // The weakest reference that every path to the node needs; nothing if no path leads there.
  std::optional<heap::Strength> strength_of(heap::NodeId node) const;

  heap::Graph graph;
  heap::Roots roots;
  std::optional<RecordedRun> run;
  loaders::Families families;
  loaders::Examined examined;  // Its analysis is empty if there is a run.
  heap::DominatorTree tree;
  heap::Search search;
  std::map<heap::Strength, Bitmap> reached;  // Over references of at most that weakness.
  Referrers referrers;
  Rankings rankings;

  Table summary;
  Table histogram;  // With the classes that have no instances.
  Table duplicates;
  std::vector<views::LoaderTotals> loader_totals;
  std::vector<uint32_t> loader_seniority;
  std::vector<std::string> loader_texts;  // What its row shows of each, for a search.
  std::map<int, std::vector<const Holding*>> holdings_by_loader;
  std::map<int, int> generations_by_loader;  // Of the old loaders, if there is a run.
};

}  // namespace leakloop::browser
