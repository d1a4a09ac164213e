#pragma once

// Finds what the tests of one JVM have left behind, in its last dump.
//
// 1. The holders that gained after several classes and never shrank are asked for their limits.
// 2. The threads that tests started, and that no fixture owns, go to the holder that has them, or
//    make pins of their own.
// 3. The holders of finished tests are traced, past the test framework's own records.
// 4. Old loaders are traced as in any run.
//
// Each pin gets its SuiteGrowth, on which verdict/suite_rule.h rules.

#include <functional>
#include <set>

#include "analyzers/classes/code_places.h"
#include "analyzers/heap/graph.h"
#include "analyzers/model/dump_findings.h"
#include "analyzers/model/lives.h"
#include "analyzers/suite/ledger.h"

namespace leakloop::suite {

struct Request {
  const Lives& lives;  // As they were just after the dump.
  std::span<const std::string> ignored;
  classes::CodePlaces code;
  // Threads take a moment to end. This waits until those of an iteration have had that moment, and
  // says which of the given ids are gone by then.
  std::function<std::set<int64_t>(int iteration, const std::set<int64_t>& ids)> ended_threads;
};

// For any dump before the last.
std::vector<Tally> tallies_of(const heap::Graph& graph, const Lives& lives);

DumpFindings examine(const heap::Graph& graph, Ledger ledger, const Request& request);

}  // namespace leakloop::suite
