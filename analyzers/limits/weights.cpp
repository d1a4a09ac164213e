#include "analyzers/limits/weights.h"

#include <algorithm>
#include <cmath>

#include "analyzers/limits/known_holders.h"
#include "support/regex.h"

namespace leakloop::limits {
namespace {

using classes::plain;
using classes::Relation;

bool changes_atomic(const Term& call) {
  static const RE2 kChanges(R"(set|\w+AndGet|getAnd\w+)");
  return call.kind == Term::Kind::kCall && call.has_receiver &&
         call.member.owner.starts_with("java/util/concurrent/atomic/") &&
         full_match(call.member.name, kChanges);
}

// The field of which the term is the value, before or after a change; null if there is none.
const Term* counter_behind(const Term* term) {
  constexpr int kMostChanges = 4;
  for (int left = kMostChanges; left > 0; --left) {
    term = plain(term);
    if (term->kind == Term::Kind::kField) return term;
    const bool is_sum =
        term->kind == Term::Kind::kArithmetic && term->member.name.find_first_of("+-") == 0;
    const bool is_read =
        term->kind == Term::Kind::kCall && term->member.name == "get" && term->operands.size() == 1;
    if (!is_sum && !is_read && !changes_atomic(*term) && term->kind != Term::Kind::kLoop) break;
    term = term->operands.front();
  }
  return nullptr;
}

bool is_change_of(const Term& counter, const Event& event) {
  if (event.kind == Event::Kind::kStore) return event.term->member == counter.member;
  return event.kind == Event::Kind::kCall && changes_atomic(*event.term) &&
         plain(event.term->operands.front())->member == counter.member;
}

int64_t changes_to(const Term& counter, const Reading& reading) {
  return std::ranges::count_if(reading.walk().events,
                               [&](const Event& event) { return is_change_of(counter, event); });
}

bool starts_over(const Event& change) {
  return change.kind == Event::Kind::kStore
             ? plain(change.value)->kind == Term::Kind::kNumber
             : change.term->member.name == "set" || change.term->member.name == "getAndSet";
}

// A counter is no weight of what is there now if it only ever rises, or if it starts over while
// entries stay.
bool falls_with_removal(const Term& counter, const Survey& survey) {
  bool falls = false;
  for (const Reading* reading : survey.readings()) {
    if (!std::ranges::any_of(reading->uses(), &Use::removes)) continue;
    const auto is_reset = [&](const Event& event) {
      return is_change_of(counter, event) && starts_over(event);
    };
    if (!reading->has(Use::Kind::kClear) && std::ranges::any_of(reading->walk().events, is_reset))
      return false;
    falls = falls || changes_to(counter, *reading) > (reading->adds() ? 1 : 0);
  }
  return falls;
}

std::optional<Limit> limit_in_check(const Values& values, const Survey& survey,
                                    const Reading& adder, const classes::Condition& check,
                                    int64_t size) {
  const Relation relation = check.relation;
  if (check.left == nullptr || relation == Relation::kEqual || relation == Relation::kUnequal)
    return std::nullopt;
  const bool is_upward = relation == Relation::kGreater || relation == Relation::kAtLeast;
  const Term* counter = counter_behind(is_upward ? check.left : check.right);
  if (counter == nullptr || changes_to(*counter, adder) == 0 ||
      !falls_with_removal(*counter, survey))
    return std::nullopt;
  const std::optional<double> weight = values.number_of(counter);
  const std::optional<double> most = values.number_of(is_upward ? check.right : check.left);
  if (!weight || !most || *weight <= 0 || *weight > *most) return std::nullopt;
  return limit_at_weight(size, *weight, *most);
}

std::optional<Limit> limit_of_adder(const Values& values, const Survey& survey,
                                    const Reading& adder, int64_t size) {
  for (const Use& use : adder.uses()) {
    if (!use.removes() || use.event == nullptr) continue;
    for (const classes::ConditionId id : classes::common_conditions(use.event->guards)) {
      if (!values.code().spend(adder.walk().events.size())) return std::nullopt;
      if (auto limit = limit_in_check(values, survey, adder, adder.walk().conditions[id], size))
        return limit;
    }
  }
  return std::nullopt;
}

}  // namespace

Limit limit_at_weight(int64_t size, double weight, double most_weight) {
  Limit limit{.kind = Limit::Kind::kSize, .size = size};
  if (size <= 0 || weight <= 0) return limit;
  const double entries = static_cast<double>(size) * std::max(1.0, most_weight / weight);
  limit.entries = std::llround(std::min<double>(entries, kBoundless));
  return limit;
}

std::optional<Limit> limit_by_weight(const Values& values, const Survey& survey, int64_t size) {
  std::optional<Limit> largest;
  for (const Reading* reading : survey.readings()) {
    if (!reading->adds()) continue;
    const std::optional<Limit> limit = limit_of_adder(values, survey, *reading, size);
    if (!limit) return std::nullopt;
    if (!largest || limit->entries > largest->entries) largest = limit;
  }
  return largest;
}

}  // namespace leakloop::limits
