#include "analyzers/limits/additions.h"

#include <algorithm>

namespace leakloop::limits {
namespace {

using classes::mentions;

bool may_bound(const Reading& reading, classes::ConditionId id) {
  const classes::Condition& condition = reading.walk().conditions[id];
  if (condition.ends_loop) return false;
  if (condition.left == nullptr) return true;
  const auto involves = [&](const auto& test) {
    return mentions(condition.left, test) || mentions(condition.right, test);
  };
  const auto is_call = [](const Term& term) { return term.kind == Term::Kind::kCall; };
  if (involves([&](const Term& term) { return reading.is_holder(&term); })) {
    const bool exists = condition.right->kind == Term::Kind::kNull &&
                        reading.is_holder(classes::plain(condition.left));
    return !exists;
  }
  // A loop that goes on while there is input only repeats the addition.
  if (reading.walk().conditions[classes::opposite_of(id)].ends_loop) return false;
  // To add only what a search did not find is more than a check for null.
  if (condition.right->kind == Term::Kind::kNull)
    return condition.relation == classes::Relation::kEqual && involves(is_call);
  return involves(
      [&](const Term& term) { return is_call(term) || term.kind == Term::Kind::kField; });
}

// The function of `computeIfAbsent` runs on a condition that the JDK tests.
bool runs_only_if_absent(const classes::Walk& walk, const Term* callback) {
  return callback != nullptr && std::ranges::any_of(walk.events, [&](const Event& event) {
           return event.kind == Event::Kind::kCall &&
                  event.term->member.name == "computeIfAbsent" &&
                  event.term->operands.size() == 3 && event.term->operands[2] == callback;
         });
}

bool has_conditional_addition(const Reading* reading) {
  const auto is_conditional = [&](const classes::Way& way) {
    return std::ranges::any_of(way, [&](auto id) { return may_bound(*reading, id); });
  };
  return std::ranges::any_of(reading->uses(), [&](const Use& use) {
    return use.adds() && (std::ranges::all_of(use.event->guards, is_conditional) ||
                          runs_only_if_absent(reading->walk(), use.event->callback));
  });
}

}  // namespace

bool adds_on_condition(Survey& survey) {
  constexpr int kMostLevelsOfCallers = 3;
  std::set<const classes::Method*> widened;
  for (int level = 0; level < kMostLevelsOfCallers; ++level) {
    const std::vector<const Reading*> readings = survey.readings();
    if (std::ranges::any_of(readings, has_conditional_addition)) return true;
    for (const Reading* reading : readings) {
      if (reading->adds() && widened.insert(reading->walk().start.method).second)
        survey.widen(*reading);
    }
  }
  return std::ranges::any_of(survey.readings(), has_conditional_addition);
}

}  // namespace leakloop::limits
