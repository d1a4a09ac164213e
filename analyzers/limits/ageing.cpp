#include "analyzers/limits/ageing.h"

#include <algorithm>
#include <cmath>

#include "analyzers/limits/size_bound.h"

namespace leakloop::limits {
namespace {

bool reads_clock(const Term& term) {
  const auto& [owner, name, type] = term.member;
  return tick_of(term) ||
         (owner.starts_with("java/time/") && (name == "now" || name == "instant")) ||
         (owner == "java/util/Date" && type == "()V");
}

bool has_clock(const Term* term) { return classes::mentions(term, reads_clock); }

}  // namespace

std::optional<double> tick_of(const Term& term) {
  const auto& [owner, name, type] = term.member;
  if (term.kind != Term::Kind::kCall) return std::nullopt;
  if (owner == "java/lang/System" && name == "nanoTime") return 1e-9;
  if (owner == "java/lang/System" && name == "currentTimeMillis") return 1e-3;
  return owner == "java/time/Clock" && name == "millis" ? std::optional(1e-3) : std::nullopt;
}

Limit limit_of(const Lifetime& lifetime) {
  return {.kind = Limit::Kind::kTime, .seconds = lifetime.seconds};
}

Lifetime longer(const Lifetime& one, const Lifetime& other) {
  return one.seconds && other.seconds ? Lifetime{std::max(*one.seconds, *other.seconds)}
                                      : Lifetime{};
}

Lifetime sum_of(const Lifetime& one, const Lifetime& other) {
  return one.seconds && other.seconds ? Lifetime{*one.seconds + *other.seconds} : Lifetime{};
}

// The parameter of `removeEldestEntry` is an entry, as is that of a lambda. So is the head of a
// queue in which the code keeps the keys by their age.
bool Ageing::is_about_entry(const Term* term) const {
  const bool is_eldest = reading_.walk().start.method->name == "removeEldestEntry";
  return classes::mentions(term, [&](const Term& part) {
    return reading_.is_from_entry(&part) || part.kind == Term::Kind::kGiven ||
           part.member.name.starts_with("peek") || part.member.name.starts_with("poll") ||
           (is_eldest && part.kind == Term::Kind::kParameter);
  });
}

// The span in code that uses java.time, as in `born.plus(ttl)` or `now.minusSeconds(30)`.
std::optional<double> Ageing::span_in_objects(const Term* term) const {
  std::optional<double> span;
  classes::mentions(term, [&](const Term& part) {
    const std::string_view name = part.member.name;
    if (part.member.type.ends_with("Ljava/time/Duration;")) span = values_.seconds_in(&part);
    if ((name.starts_with("plus") || name.starts_with("minus")) && part.operands.size() >= 2) {
      const auto unit =
          part.operands.size() == 3 ? values_.seconds_in(part.operands[2]) : unit_named(name);
      const auto count = values_.number_of(part.operands[1]);
      if (unit && count) span = *unit * *count;
    }
    return span.has_value();
  });
  return span;
}

// What is left of `left - right` without the clock and the moments that it is compared with.
std::optional<double> Ageing::span_in(const Term* left, const Term* right) const {
  std::optional<double> tick;
  double ticks = 0;
  for (const auto& [factor, term] : values_.difference(left, right)) {
    const std::optional<double> value = values_.number_of(term);
    if (const auto own = tick_of(*term)) {
      tick = *own / std::abs(factor);
    } else if (has_clock(term) && term->member.owner == "java/time/Duration") {
      tick = unit_named(term->member.name);
    } else if (has_clock(term)) {
      return span_in_objects(term).value_or(0);
    } else if (!is_about_entry(term) && !reading_.writes(*term)) {
      if (!value) return std::nullopt;
      ticks += factor * *value;
    }
  }
  return tick && std::isfinite(*tick * ticks) ? std::optional(*tick * std::abs(ticks))
                                              : std::nullopt;
}

// Where an entry is compared with the clock alone, it was given a deadline such as `now + ttl`.
std::optional<double> Ageing::span_of_deadlines() const {
  std::optional<double> longest;
  for (const Reading* other : others_) {
    if (!other->adds() || !values_.code().spend(other->walk().terms.size())) continue;
    const Ageing there(values_, *other, {});
    for (const Term& term : other->walk().terms) {
      const bool is_sum = term.member.name == "+" || term.member.name.starts_with("plus");
      if (!is_sum || !has_clock(&term)) continue;
      const std::optional<double> span = there.span_in(&term, nullptr);
      if (!span || *span == 0) return std::nullopt;
      longest = std::max(*span, longest.value_or(0));
    }
  }
  return longest;
}

// Beside the age of an entry, a condition may only ask how long ago the last sweep was.
std::optional<Lifetime> Ageing::of_way(const classes::Way& way, bool takes_all) const {
  Lifetime total{0};
  bool is_by_age = false;
  for (const classes::ConditionId id : way) {
    const classes::Condition& condition = reading_.walk().conditions[id];
    if (!has_clock(condition.left) && !has_clock(condition.right)) return std::nullopt;
    std::optional<double> span = span_in(condition.left, condition.right);
    if (is_about_entry(condition.left) || is_about_entry(condition.right)) {
      is_by_age = true;
      if (span == 0) span = span_of_deadlines();
    } else if (span == 0) {
      span.reset();
    }
    total = sum_of(total, {span});
  }
  return is_by_age || takes_all ? std::optional(total) : std::nullopt;
}

std::optional<Lifetime> Ageing::after_sweep(const Use& removal, const classes::Way& given) const {
  const Event& event = *removal.event;
  const bool evicts = removal.kind == Use::Kind::kEvict;
  const bool is_keyless =
      evicts && (event.term->operands.size() == 1 || event.term->member.type.starts_with("(I)"));
  const bool is_of_found_key = evicts && is_about_entry(event.term->operands.back());
  classes::Guards guards = event.guards;
  if (removal.kind == Use::Kind::kRemoveIf) {
    const Term& predicate = *event.term->operands[1];
    if (predicate.guards.empty()) return std::nullopt;
    guards = classes::both(guards, predicate.guards.front());
  } else if (removal.kind != Use::Kind::kClear && !is_keyless && !is_of_found_key) {
    // To drop an old entry only when its own key is asked for leaves all the others.
    return std::nullopt;
  }
  const bool drains = is_keyless && event.is_in_loop;
  for (const classes::Way& way : guards) {
    const classes::Way deciding = deciding_conditions(values_, reading_, way, given);
    if (auto lifetime = of_way(deciding, drains || removal.kind == Use::Kind::kClear))
      return lifetime;
  }
  return std::nullopt;
}

std::optional<Lifetime> Ageing::of_oldest(const classes::Guards& removal) const {
  for (const classes::Way& way : removal) {
    if (auto lifetime = of_way(deciding_conditions(values_, reading_, way, {}), false))
      return lifetime;
  }
  return std::nullopt;
}

}  // namespace leakloop::limits
