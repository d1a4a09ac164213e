// An addition is bounded in one of three ways. A removal goes with it whenever the size has reached
// a threshold. Or it is refused from a threshold on. Or its key is a remainder.

#include "analyzers/limits/size_bound.h"

#include <algorithm>
#include <cmath>

#include "analyzers/limits/known_holders.h"
#include "analyzers/limits/moves.h"
#include "support/regex.h"
#include "support/text.h"

namespace leakloop::limits {
namespace {

using classes::Condition;
using classes::ConditionId;
using classes::Guards;
using classes::mentions;
using classes::plain;
using classes::Relation;
using classes::Way;

// The field that an event stores into, or whose method it calls; or null.
const Term* field_used_by(const Event& event) {
  const Term* term = event.term;
  if (event.kind == Event::Kind::kCall && term->has_receiver) term = plain(term->operands.front());
  return event.kind != Event::Kind::kReturn && term->kind == Term::Kind::kField ? term : nullptr;
}

bool is_on(const Event& event, const Term& field) {
  const Term* used = field_used_by(event);
  return used != nullptr && used->member == field.member;
}

// By how much an event raises the counter or the collection in its field: null for one, and
// nothing if it does not.
std::optional<const Term*> rise_by(const Event& event) {
  const Term& term = *event.term;
  if (event.kind == Event::Kind::kStore) {
    const Term& sum = *event.value;
    if (sum.kind != Term::Kind::kArithmetic || sum.member.name != "+" ||
        sum.operands[0]->member != term.member) {
      return std::nullopt;
    }
    return sum.operands[1]->number == 1 ? nullptr : sum.operands[1];
  }
  const std::string_view name = term.member.name;
  if ((name == "addAndGet" || name == "getAndAdd") && term.operands.size() == 2)
    return term.operands[1];
  if (contains(name, "ncrement") || effect_of(term) == Use::Kind::kAdd) return nullptr;
  return std::nullopt;
}

// To judge a condition may take a look at each event.
bool can_afford(const Values& values, const Reading& reading) {
  return values.code().spend(1 + reading.walk().events.size() / 8);
}

bool may_both_run(const Event& one, const Event& other) {
  return !classes::both(one.guards, other.guards).empty();
}

// Whether an Optional or a stream has something whenever the holder has, since nothing filters it.
bool picks_any_entry(const Reading& reading, const Term* term) {
  static const RE2 kKeepsOne("stream|min|max|sorted|map|findFirst|findAny");
  constexpr int kLongestChain = 8;
  for (int left = kLongestChain; left > 0; --left) {
    term = plain(term);
    if (reading.is_holder(term)) return true;
    if (!term->has_receiver || !full_match(term->member.name, kKeepsOne)) break;
    term = term->operands.front();
  }
  return false;
}

// The event that says how often a use comes about. For `min(...).ifPresent(map::remove)` that is
// the call of `ifPresent`.
const Event& occasion_of(const Reading& reading, const Use& use) {
  const Event& removal = *use.event;
  if (removal.callback == nullptr || removal.is_in_loop) return removal;
  for (const Event& event : reading.walk().events) {
    const Term& call = *event.term;
    if (call.member.name == "ifPresent" && call.operands.size() == 2 &&
        call.operands[1] == removal.callback && picks_any_entry(reading, call.operands[0])) {
      return event;
    }
  }
  return removal;
}

}  // namespace

Limit limit_of(const Bound& bound) {
  Limit limit{.kind = Limit::Kind::kSize};
  if (bound.entries) limit.entries = static_cast<int64_t>(*bound.entries);
  return limit;
}

Bound larger(const Bound& one, const Bound& other) {
  return one.entries && other.entries ? Bound{std::max(*one.entries, *other.entries)} : Bound{};
}

bool is_formality(const Values& values, const Reading& reading, ConditionId id) {
  const Condition& condition = reading.walk().conditions[id];
  if (!can_afford(values, reading)) return false;
  if (condition.left == nullptr || condition.ends_loop) return condition.ends_loop;
  const Term& left = *plain(condition.left);
  const bool is_yes_or_no = condition.relation <= Relation::kUnequal;
  if (condition.right->kind == Term::Kind::kNull && reading.is_holder(&left))
    return condition.relation == Relation::kUnequal;
  // A queue of the keys runs dry only when the holder does.
  if (condition.right->kind == Term::Kind::kNull && takes_from_field(left) &&
      !reading.is_holder(left.operands[0]))
    return condition.relation == Relation::kUnequal;
  const auto asks_holder = [&](const Term* term) {
    return term->kind == Term::Kind::kCall && !term->operands.empty() &&
           reading.is_holder(term->operands.front());
  };
  // `for (e = q.peek(); e != null; e = q.peek())` asks in two places.
  if (left.kind == Term::Kind::kLoop && is_yes_or_no &&
      std::ranges::all_of(left.operands, asks_holder))
    return true;
  if (asks_holder(&left) && left.member.name == "isEmpty")
    return condition.relation == Relation::kEqual;
  if (asks_holder(&left) && left.member.name == "hasNext")
    return condition.relation == Relation::kUnequal;
  if (asks_holder(&left) && !asks_size(left)) return is_yes_or_no;
  if (asks_holder(&left) && values.number_of(condition.right) == 0)
    return condition.relation == Relation::kGreater || condition.relation == Relation::kUnequal;
  const auto is_written = [&](const Term& term) { return reading.writes(term); };
  return values.holds(condition) == true && !mentions(condition.left, is_written) &&
         !mentions(condition.right, is_written);
}

Way deciding_conditions(const Values& values, const Reading& reading, const Way& way,
                        const Way& given) {
  Way deciding = way;
  std::erase_if(deciding, [&](ConditionId id) {
    return std::ranges::binary_search(given, id) || is_formality(values, reading, id);
  });
  return deciding;
}

// A counter that the dump shows below the holder's size is lowered without a removal.
std::optional<SizeBounds::Gauge> SizeBounds::counter_of(const Term& term, const Term& field) const {
  const heap::NodeId queue = asks_size(term) ? values_.node_of(&field) : heap::kNull;
  const std::optional<double> count =
      queue == heap::kNull ? values_.number_of(&field)
                           : static_cast<double>(size_of(values_.code().graph(), queue));
  if (!count || *count + 1 < static_cast<double>(size_)) return std::nullopt;
  for (const Event& event : reading_.walk().events) {
    const std::optional<const Term*> rise = is_on(event, field) ? rise_by(event) : std::nullopt;
    if (!rise) continue;
    const bool is_before =
        event.term == &term ? term.member.name.starts_with("getAnd") : term.moment <= event.moment;
    return Gauge{&field, is_before, *rise == nullptr};
  }
  return std::nullopt;
}

std::optional<SizeBounds::Gauge> SizeBounds::gauge_of(const Term& term,
                                                      const Event* addition) const {
  if (asks_size(term) && reading_.is_holder(term.operands.front()))
    return Gauge{.is_read_before = addition != nullptr && term.moment < addition->moment};
  if (term.kind == Term::Kind::kField) return counter_of(term, term);
  const bool may_count = asks_size(term) || contains(term.member.owner, "/concurrent/atomic/");
  if (term.kind != Term::Kind::kCall || !term.has_receiver || !may_count) return std::nullopt;
  const Term& receiver = *plain(term.operands.front());
  return receiver.kind == Term::Kind::kField ? counter_of(term, receiver) : std::nullopt;
}

std::optional<SizeBounds::Trigger> SizeBounds::trigger_of(ConditionId id,
                                                          const Event* addition) const {
  const Condition& condition = reading_.walk().conditions[id];
  if (condition.left == nullptr || condition.relation == Relation::kUnequal ||
      !can_afford(values_, reading_))
    return std::nullopt;
  // A threshold that the same code moves, or that depends on the holder, is no bound.
  const auto moves = [&](const Term& term) {
    return reading_.writes(term) || (asks_size(term) && reading_.is_holder(term.operands[0]));
  };
  const auto is_parameter = [](const Term& term) { return term.kind == Term::Kind::kParameter; };
  Trigger trigger;
  double slope = 0;
  double offset = 0;
  bool is_readable = true;
  for (const auto& [factor, term] : values_.difference(condition.left, condition.right)) {
    if (const std::optional<Gauge> gauge = gauge_of(*term, addition)) {
      if (slope != 0) return std::nullopt;
      trigger.gauge = *gauge;
      slope = factor;
      continue;
    }
    if (mentions(term, moves)) return std::nullopt;
    const std::optional<double> value = values_.number_of(term);
    offset += factor * value.value_or(0);
    is_readable = is_readable && value.has_value();
    trigger.is_from_parameter =
        trigger.is_from_parameter || (!value && mentions(term, is_parameter));
  }
  const Relation relation = condition.relation;
  const bool is_upward = relation == Relation::kGreater || relation == Relation::kAtLeast;
  if (slope == 0 || (relation != Relation::kEqual && is_upward != (slope > 0))) return std::nullopt;
  if (!is_readable || !trigger.gauge.counts_entries) return trigger;

  const bool is_strict = relation == Relation::kGreater || relation == Relation::kLess;
  const double first = is_strict ? std::floor(-offset / slope) + 1 : std::ceil(-offset / slope);
  // A loop that runs while there is any entry drains the holder, and is no bound on it.
  if (!std::isfinite(first) || first <= 1 || first >= kBoundless) return std::nullopt;
  trigger.bound.entries = trigger.gauge.is_read_before ? first : first - 1;
  return trigger;
}

// It is enough that one way to the removal depends on nothing but the size.
std::optional<SizeBounds::Trigger> SizeBounds::trigger_in(const Guards& removal, const Way& given,
                                                          const Event* addition) const {
  for (const Way& way : removal) {
    std::optional<Trigger> latest;
    for (const ConditionId id : deciding_conditions(values_, reading_, way, given)) {
      const std::optional<Trigger> trigger = trigger_of(id, addition);
      if (!trigger || !latest || trigger->bound.entries > latest->bound.entries) latest = trigger;
      if (!trigger) break;
    }
    if (latest) return latest;
  }
  return std::nullopt;
}

bool SizeBounds::resets(const Term* gauge) const {
  return gauge != nullptr && std::ranges::any_of(reading_.walk().events, [&](const Event& event) {
           if (!is_on(event, *gauge)) return false;
           if (event.kind == Event::Kind::kStore) return event.value->kind == Term::Kind::kNumber;
           return event.term->member.name == "set" || event.term->member.name == "clear";
         });
}

// A single removal makes room for a single addition.
bool SizeBounds::keeps_up(const Use& removal, const Use& addition) const {
  const int loop = addition.event->loop;
  const Event& occasion = occasion_of(reading_, removal);
  if (removal.kind == Use::Kind::kClear ||
      (occasion.is_in_loop && !reading_.walk().is_inside(loop, occasion.loop)))
    return true;
  const auto count = [&](Use::Kind kind) {
    return std::ranges::count_if(reading_.uses(), [&](const Use& use) {
      return use.kind == kind && occasion_of(reading_, use).loop == loop &&
             may_both_run(*use.event, *addition.event);
    });
  };
  return addition.kind == Use::Kind::kAdd && occasion.loop == loop &&
         count(Use::Kind::kAdd) <= count(Use::Kind::kEvict);
}

std::optional<Bound> SizeBounds::by_removal(const Use& addition, const Way& way) const {
  std::optional<Bound> bound;
  for (const Use& removal : reading_.uses()) {
    if (removal.kind != Use::Kind::kEvict && removal.kind != Use::Kind::kClear) continue;
    const auto trigger = trigger_in(removal.event->guards, way, addition.event);
    if (!trigger || !keeps_up(removal, addition) ||
        !runs_with(reading_.walk(), *removal.event, addition.event->callback) ||
        (removal.kind == Use::Kind::kEvict && resets(trigger->gauge.field))) {
      continue;
    }
    const bool overshoots = addition.kind == Use::Kind::kAddMany && trigger->gauge.is_read_before;
    const bool is_open = overshoots || moves_entries(values_, reading_, removal.event->guards);
    const Bound found = is_open ? Bound{} : trigger->bound;
    bound = bound ? larger(*bound, found) : found;
  }
  return bound;
}

// `while (list.size() <= index) list.add(null)` looks the same, but its threshold is a parameter.
std::optional<Bound> SizeBounds::by_refusal(const Use& addition, const Way& way) const {
  for (const ConditionId id : way) {
    const auto trigger = trigger_of(classes::opposite_of(id), addition.event);
    if (!trigger || trigger->is_from_parameter || resets(trigger->gauge.field)) continue;
    if (!trigger->bound.entries && addition.event->loop != 0) continue;
    const Condition& condition = reading_.walk().conditions[id];
    const bool is_single = addition.kind == Use::Kind::kAdd;
    if (condition.relation != Relation::kUnequal || is_single)
      return is_single ? trigger->bound : Bound{};
  }
  return std::nullopt;
}

std::optional<Bound> SizeBounds::by_key(const Term* key, int depth) const {
  constexpr int kDeepestKey = 4;
  if (depth == kDeepestKey) return std::nullopt;
  key = plain(key);
  const std::string_view name = key->member.name;
  const std::vector<const Term*>& operands = key->operands;
  if (operands.size() == 2 && (name == "%" || name == "floorMod" || name == "&")) {
    const std::optional<double> divisor = values_.number_of(operands[1]);
    if (!divisor || reading_.writes(*operands[1])) return std::nullopt;
    // The remainder of a negative hash is negative.
    const bool has_sign = name == "%" && contains(operands[0]->member.name, "ashCode");
    const double keys = name == "&" ? *divisor + 1 : (has_sign ? 2 * *divisor - 1 : *divisor);
    return keys >= 1 && keys < kBoundless ? std::optional(Bound{keys}) : std::nullopt;
  }
  if (key->kind == Term::Kind::kField) {
    const auto& events = reading_.walk().events;
    const auto store = std::ranges::find_if(events, [&](const Event& event) {
      return event.kind == Event::Kind::kStore && is_on(event, *key);
    });
    return store == events.end() ? std::nullopt : by_key(store->value, depth + 1);
  }
  // A text that has one variable part has as many values as that part.
  const bool is_text = key->member.owner.starts_with("java/lang/") &&
                       (name == "append" || name == "toString" || name == "valueOf" ||
                        name == "makeConcatWithConstants" || name == "abs");
  std::vector<const Term*> parts = is_text ? operands : std::vector<const Term*>();
  const auto is_variable = [](const Term& term) {
    return term.kind != Term::Kind::kText && term.member.owner != "java/lang/StringBuilder";
  };
  std::erase_if(parts, [&](const Term* part) { return !mentions(part, is_variable); });
  return parts.size() == 1 ? by_key(parts.front(), depth + 1) : std::nullopt;
}

std::optional<Bound> SizeBounds::of_additions() const {
  if (!reading_.is_complete()) return std::nullopt;
  std::optional<Bound> all;
  for (const Use& addition : reading_.uses()) {
    if (!addition.adds()) continue;
    const Term& call = *addition.event->term;
    const bool is_keyed = addition.kind == Use::Kind::kAdd && call.operands.size() > 2 &&
                          !call.member.type.starts_with("(I");
    for (const Way& way : addition.event->guards) {
      std::optional<Bound> bound = by_removal(addition, way);
      if (!bound) bound = by_refusal(addition, way);
      if (!bound && is_keyed) bound = by_key(call.operands[1], 0);
      if (!bound) return std::nullopt;
      all = all ? larger(*all, *bound) : *bound;
    }
  }
  return all;
}

std::optional<Bound> SizeBounds::of_removal_after_each(const Guards& removal) const {
  const std::optional<Trigger> trigger = trigger_in(removal, {}, nullptr);
  return trigger ? std::optional(trigger->bound) : std::nullopt;
}

}  // namespace leakloop::limits
