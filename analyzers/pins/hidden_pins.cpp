#include "analyzers/pins/hidden_pins.h"

#include <algorithm>
#include <set>

#include "analyzers/heap/names.h"

namespace leakloop::pins {
namespace {

using namespace heap;

// Each round takes a pass over the heap, and the threads of one pool would come to light one a
// round.
constexpr int kMostRoundsWithoutNews = 3;

// Does what the advice says: it ends the thread, empties the collection, or clears the field.
void apply_fix(const Diagnosis& pin, Severance& severance) {
  const std::vector<Hop>& hops = pin.trail.hops;
  if (pin.cause() == Cause::kRunningThread) {
    severance.remove(pin.thread);
    severance.cut({kNull, pin.trail.origin.node});
    return;
  }
  const bool is_root = pin.suspect_hop == hops.size();
  const bool is_threads_field =
      pin.thread != kNull && !is_root && hops[pin.suspect_hop].edge.from == pin.thread;
  const auto collection =
      std::find_if(hops.begin() + static_cast<ptrdiff_t>(is_root ? 0 : pin.suspect_hop), hops.end(),
                   [](const Hop& hop) { return hop.link->is_in_container(); });
  if (collection != hops.end() && !is_threads_field) {
    severance.remove(collection->edge.from);
  } else {
    severance.cut(is_root ? Edge{kNull, pin.trail.origin.node} : hops[pin.suspect_hop].edge);
  }
}

}  // namespace

void HiddenPinSearch::complete(std::vector<Diagnosis>& pins) {
  std::set<std::string> kinds;
  size_t fixed = 0;
  for (int quiet_rounds = 0; fixed < pins.size(); ++quiet_rounds) {
    for (; fixed < pins.size(); ++fixed) {
      const Thread* thread = roots.thread_at(pins[fixed].thread);
      const std::string name = thread == nullptr ? "" : without_numbers(thread->name);
      if (kinds.insert(pins[fixed].route + name).second) quiet_rounds = 0;
      apply_fix(pins[fixed], severance);
    }
    if (quiet_rounds == kMostRoundsWithoutNews) return;
    std::vector<Edge> entries;
    for (const NodeId node : severance.settle().saved) {
      graph.for_each_strong(node, [&](NodeId target) {
        const bool is_entry = target != kNull && leftovers.is_old_at(target);
        if (is_entry && !severance.is_cut({node, target})) entries.push_back({node, target});
      });
    }
    trails.forget_trails();
    std::ranges::move(diagnostician.diagnose(entries, {}), std::back_inserter(pins));
  }
}

}  // namespace leakloop::pins
