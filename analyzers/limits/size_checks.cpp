#include "analyzers/limits/size_checks.h"

#include <algorithm>

#include "analyzers/limits/known_holders.h"

namespace leakloop::limits {
namespace {

using classes::Condition;
using classes::mentions;
using classes::Relation;

// As in `if (index < list.size()) list.remove(index)`.
bool is_index_of(const Term* call, const Term* term) {
  return call != nullptr && call->has_receiver && call->operands.size() > 1 &&
         call->member.type.starts_with("(I") && classes::plain(call->operands[1]) == term;
}

bool is_size_check(const Values& values, const Reading& reading, const Condition& condition,
                   const Term* call) {
  if (condition.left == nullptr || condition.ends_loop || condition.relation == Relation::kUnequal)
    return false;
  double slope = 0;
  double offset = 0;
  bool is_readable = true;
  for (const auto& [factor, term] : values.difference(condition.left, condition.right)) {
    if (asks_size(*term) && reading.is_holder(term->operands.front())) {
      slope += factor;
      continue;
    }
    const std::optional<double> value = values.number_of(term);
    if (!value && is_index_of(call, term)) return false;
    offset += factor * value.value_or(0);
    is_readable = is_readable && value.has_value();
  }
  const Relation relation = condition.relation;
  const bool is_upward = relation == Relation::kGreater || relation == Relation::kAtLeast;
  if (slope == 0 || (relation != Relation::kEqual && is_upward != (slope > 0))) return false;
  // A loop over all entries compares the size with zero at first, or with one.
  return !is_readable || (-offset / slope > 1 && -offset / slope < kBoundless);
}

// A setting that the dump shows to be off keeps the code from running at any size.
bool is_switched_off(const Values& values, const Reading& reading, const Condition& condition) {
  const auto is_written = [&](const Term& term) { return reading.writes(term); };
  return values.holds(condition) == false && !mentions(condition.left, is_written) &&
         !mentions(condition.right, is_written);
}

}  // namespace

bool waits_for_size(const Values& values, const Reading& reading, const classes::Guards& guards,
                    const Term* call) {
  const classes::Walk& walk = reading.walk();
  const auto checks_size = [&](classes::ConditionId id) {
    return values.code().spend(1) && is_size_check(values, reading, walk.conditions[id], call);
  };
  const auto is_off = [&](classes::ConditionId id) {
    return !values.code().spend(1 + walk.events.size() / 8) ||
           is_switched_off(values, reading, walk.conditions[id]);
  };
  return std::ranges::any_of(guards, [&](const classes::Way& way) {
    return std::ranges::any_of(way, checks_size) && std::ranges::none_of(way, is_off);
  });
}

bool acts_on_size(const Values& values, const Reading& reading) {
  return std::ranges::any_of(reading.uses(), [&](const Use& use) {
    return use.event != nullptr && (use.removes() || use.kind == Use::Kind::kDoubt) &&
           !removes_number(*use.event->term) &&
           waits_for_size(values, reading, use.event->guards, use.event->term);
  });
}

}  // namespace leakloop::limits
