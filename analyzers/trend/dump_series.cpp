#include "analyzers/trend/dump_series.h"

#include <algorithm>
#include <cmath>

#include "analyzers/loaders/examine.h"
#include "analyzers/objects/examine.h"
#include "analyzers/verdict/object_reports.h"
#include "analyzers/verdict/thresholds.h"

namespace leakloop::trend {
namespace {

// Many small holders that are replaced by others of any size make a sum that wanders, by about its
// square root. It rises twice in a row as often as not.
bool may_have_wandered(const PinFacts& pin, const PinFacts::Gains& gains) {
  const auto gain = static_cast<double>(gains.total());
  const double before = pin.last().held - gain;
  return !gains.is_even && gain < std::min(verdict::kDeviations * std::sqrt(before), before / 10);
}

}  // namespace

void DumpSeries::add(const heap::Graph& graph, bool is_last) {
  const std::vector<heap::LoaderId> old = loaders::old_loaders_of(graph);
  old_loaders_.push_back(old.size());
  evidence_.add(DumpFindings{.iteration = static_cast<int>(evidence_.dumps.size()),
                             .objects = objects::examine(graph, old, evidence_.dumps, code_)});
  const bool always_rises =
      std::ranges::adjacent_find(old_loaders_, std::greater_equal()) == old_loaders_.end();
  if (is_last && always_rises) of_loaders_ = loaders::analyze(graph, {}, code_).leaks;
}

// A few dumps cannot tell a small holder's warm-up from a leak.
std::vector<Leak> DumpSeries::leaks() const {
  if (std::ssize(evidence_.dumps) < verdict::kLeastGenerations) return {};
  const std::vector<verdict::PinRecord> records = verdict::pin_records(evidence_, {.confirm = 0});
  std::vector<const verdict::PinRecord*> growing;
  for (const verdict::PinRecord& record : records) {
    const PinFacts::Gains gains = record.facts.gains.value_or(PinFacts::Gains());
    const bool is_large = gains.total() > verdict::kPoolSize ||
                          gains.cost_per_iteration.bytes() >= verdict::kBytesWorthANote;
    if (record.state == PinState::kGrowing && is_large && !may_have_wandered(record.facts, gains))
      growing.push_back(&record);
  }
  std::vector<Leak> leaks = of_loaders_;
  for (Leak& leak : verdict::leaks_of_objects(growing, evidence_)) {
    leak.pins.front().ruling.reset();  // Rulings speak of what a run would do next.
    leaks.push_back(std::move(leak));
  }
  return leaks;
}

}  // namespace leakloop::trend
