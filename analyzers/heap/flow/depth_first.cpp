#include "analyzers/heap/flow/depth_first.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <stdexcept>
#include <utility>

#include "support/bitmap.h"
#include "support/progress.h"

namespace leakloop::flow {
namespace {

constexpr size_t kProgressStep = 65536;
constexpr size_t kStackLookAhead = 8;

Bitmap find_involved(const FlowGraph& whole) {
  Bitmap involved(whole.size());
  involved.set(0);
  for (const Arc arc : whole.arcs.span()) {
    involved.set(arc.from);
    involved.set(arc.to);
  }
  for (Number number = whole.size() - 1; number > 0; --number) {
    if (involved.test(number)) involved.set(whole.parents[number]);
  }
  return involved;
}

// A row for each involved node, so that a step of the search waits for memory only once. A node
// goes by the start of its row, which holds these words and then its successors.
enum Word : uint8_t { kOriginal, kNewNumber, kSuccessorCount, kFirstSuccessor };

struct Rows {
  FlatArray<uint32_t> words;
  Number count = 0;
};

Rows make_rows(const FlowGraph& whole) {
  const Bitmap involved = find_involved(whole);
  const auto for_each_edge = [&](auto visit) {
    involved.for_each([&](Number number) {
      if (number != 0) visit(Arc{whole.parents[number], number});
    });
    std::ranges::for_each(whole.arcs.span(), visit);
  };
  Rows rows;
  FlatArray<uint32_t> starts(whole.size());
  for_each_edge([&](Arc edge) { ++starts[edge.from]; });
  size_t size = 0;
  involved.for_each([&](Number number) {
    size += kFirstSuccessor + size_t{std::exchange(starts[number], size)};
    ++rows.count;
  });
  if (size > UINT32_MAX) throw std::length_error("too large for a dominator tree");

  rows.words = FlatArray<uint32_t>(size);
  involved.for_each([&](Number number) { rows.words[starts[number] + kOriginal] = number; });
  for_each_edge([&](Arc edge) {
    uint32_t* row = &rows.words[starts[edge.from]];
    row[kFirstSuccessor + row[kSuccessorCount]++] = starts[edge.to];
  });
  return rows;
}

FlatArray<Arc> sort_by_target(std::span<const Arc> arcs, Number nodes) {
  FlatArray<uint32_t> ends(nodes);
  for (const Arc arc : arcs) ++ends[arc.to];
  std::partial_sum(ends.data(), ends.data() + nodes, ends.data());
  FlatArray<Arc> sorted(arcs.size());
  for (const Arc arc : arcs) sorted[--ends[arc.to]] = arc;
  return sorted;
}

}  // namespace

DepthFirstPart search_depth_first(const FlowGraph& whole) {
  Rows rows = make_rows(whole);
  DepthFirstPart part{{FlatArray<Number>(rows.count)}, FlatArray<Number>(rows.count)};

  // The stack of arcs to try, which lead from a new number to a row, grows down from the end of
  // the array that collects those outside the tree.
  FlatArray<Arc> arcs(rows.count + whole.arcs.size());
  size_t top = arcs.size();
  size_t others = 0;
  Number next = 0;
  const auto visit = [&](uint32_t* row, Number parent) {
    row[kNewNumber] = next;
    part.originals[next] = row[kOriginal];
    part.graph.parents[next] = parent;
    for (const uint32_t successor : std::span(row + kFirstSuccessor, row[kSuccessorCount])) {
      rows.words.prefetch(successor);
      rows.words.prefetch(successor + kFirstSuccessor + 1);  // It may straddle two cache lines.
      arcs[--top] = {next, successor};
    }
    if (++next % kProgressStep == 0) report_progress("ordering", next, rows.count);
  };
  for (visit(rows.words.data(), 0); top < arcs.size();) {
    rows.words.prefetch(arcs[std::min(top + kStackLookAhead, arcs.size() - 1)].to);
    const Arc arc = arcs[top++];
    uint32_t* row = &rows.words[arc.to];
    if (row[kNewNumber] == 0) {  // Not the root, to which no edge leads.
      visit(row, arc.from);
    } else {
      arcs[others++] = {arc.from, row[kNewNumber]};
    }
  }
  rows.words = {};
  part.graph.arcs = sort_by_target(arcs.span().first(others), rows.count);
  return part;
}

}  // namespace leakloop::flow
