#include "analyzers/verdict/loader_plan.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace leakloop::verdict {

bool LoaderPlan::earns_iterations(const PinRecord& pin) const {
  if (pin.standing() == Standing::kNeedsIterations) return !run_.has_leak || run_.is_quick;
  if (pin.standing() != Standing::kInDoubt || run_.has_leak) return false;
  // A pin that lets loaders go is most likely a pool, which is not worth many slow iterations.
  if (pin.facts.has_let_go() && !run_.is_quick)
    return run_.dump_count < int64_t{policy_.iterations} + kStretchesToBeSure * stretch_of(policy_);
  return run_.dump_count < most_iterations_of(policy_);
}

// A pile of closed loaders must be seen before it is flushed.
double LoaderPlan::next_look_at(const PinRecord& pin) const {
  const Sighting& now = pin.last();
  const int closed = pin.facts.last().closed;
  const bool is_pending = pin.standing() == Standing::kNeedsIterations ||
                          (pin.standing() == Standing::kNeedsLooping && closed > 0);
  if (!is_pending || pin.facts.generations.count > pool_size_of(policy_)) return HUGE_VAL;
  double gap = stretch_of(policy_) / 2.0;
  if (closed > 0) {
    const double iterations_each =
        (now.dump->iteration - now.loaders.front().generation + 1.0) / closed;
    gap = std::min(gap, (policy_.max_held + 2 - closed) * iterations_each);
  }
  return run_.dump_count + std::max<double>(gap, kLeastGenerations);
}

std::optional<double> LoaderPlan::birth_of_oldest(const PinRecord& pin) const {
  std::set<int> alive;
  for (const auto& [address, life] : evidence_.lives.alive()) {
    if (life.type == pin.type) alive.insert(life.generation);
  }
  const auto held = is_growing(pin.facts) ? made_after(pin.facts.warmup_end, pin.last().loaders)
                                          : std::span(pin.last().loaders);
  const auto found = std::ranges::find_if(
      held, [&](const HeldLoader& loader) { return alive.contains(loader.generation); });
  return found == held.end() ? std::nullopt : std::optional(found->born);
}

}  // namespace leakloop::verdict
