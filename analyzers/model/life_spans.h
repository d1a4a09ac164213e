#pragma once

// What the chart of lives draws: when each loader came and went, and what held it meanwhile.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analyzers/model/dump_findings.h"
#include "analyzers/model/lives.h"

namespace leakloop {

struct LifeSpan {
  Life life;
  std::optional<int> end;  // The iteration after which it was gone; nothing if it is still there.
  std::vector<std::string> pins;  // The fingerprints of those that held it in its latest dump.
  bool is_softly_held = false;
};

struct LifeSpans {
  std::vector<LifeSpan> selection;  // The oldest first.
  int64_t total = 0;                // Of which those are a selection.
};

// Picks a few hundred lives of a run of any length. Loaders that a dump saw held, and those that
// stay, are picked apart from the rest, so that a rare leak is not lost among them.
class LifeSpanPicker {
 public:
  // All dumps must come before the first turnover.
  void add(const DumpFindings& dump);
  void add(const Turnover& turnover);

  LifeSpans finish();

 private:
  // An even selection of a stream whose length is not known.
  struct Selection {
    void add(LifeSpan span);

    std::vector<LifeSpan> kept;
    int64_t offered = 0;
    int64_t stride = 1;
  };

  void pick(const Life& life, std::optional<int> end);

  std::map<int64_t, LifeSpan> held_;  // By the id of the life, as is the next.
  std::map<int64_t, Life> alive_;
  std::optional<int> first_iteration_;
  Selection of_held_;
  Selection of_staying_;
  Selection of_gone_;
};

}  // namespace leakloop
