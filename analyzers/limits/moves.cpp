#include "analyzers/limits/moves.h"

#include <algorithm>

#include "analyzers/limits/size_bound.h"

namespace leakloop::limits {
namespace {

// A number or a text that is read from an entry keeps nothing alive.
bool may_refer(const Term& term) {
  const std::string_view type = term.member.type.substr(term.member.type.rfind(')') + 1);
  return type.empty() || (type.size() > 1 && type != "Ljava/lang/String;");
}

// Whether the lambda is called with the entries, as by `holder.forEach`.
bool is_given_entries(const Reading& reading, const Term* lambda) {
  return std::ranges::any_of(reading.walk().events, [&](const Event& event) {
    const std::vector<const Term*>& operands = event.term->operands;
    return event.kind == Event::Kind::kCall && std::ranges::count(operands, lambda) > 0 &&
           (reading.is_holder(operands.front()) || reading.is_from_entry(operands.front()));
  });
}

bool carries_entry(const Values& values, const Reading& reading, const Term* term, int depth = 0) {
  constexpr int kDeepestWrapper = 4;
  if (depth == kDeepestWrapper || !values.code().spend(1)) return false;
  if (term->kind != Term::Kind::kNew && !may_refer(*term)) return false;
  if (reading.is_holder(term) || reading.is_from_entry(term)) return true;
  if (term->kind == Term::Kind::kParameter)
    return reading.walk().start.method->name == "removeEldestEntry";
  if (term->kind == Term::Kind::kGiven) {
    return values.code().spend(reading.walk().events.size() / 8) &&
           is_given_entries(reading, term->callback);
  }
  return term->kind != Term::Kind::kArithmetic &&
         std::ranges::any_of(term->operands, [&](const Term* operand) {
           return carries_entry(values, reading, operand, depth + 1);
         });
}

// A collection that the method makes for itself is gone when it returns.
bool is_other_place(const Reading& reading, const Term* term) {
  return !reading.is_holder(term) && !reading.is_from_entry(term) &&
         classes::plain(term)->kind != Term::Kind::kNew &&
         classes::mentions(term, [](const Term& part) { return part.kind == Term::Kind::kField; });
}

bool stores_entry(const Values& values, const Reading& reading, const Event& event) {
  const Term& term = *event.term;
  const auto carries = [&](const Term* each) { return carries_entry(values, reading, each); };
  if (event.kind == Event::Kind::kStore) {
    const bool is_of_new =
        !term.operands.empty() && classes::plain(term.operands[0])->kind == Term::Kind::kNew;
    return !is_of_new && may_refer(term) && is_other_place(reading, &term) && carries(event.value);
  }
  if (event.kind != Event::Kind::kCall || term.operands.size() < 2) return false;
  if (term.member.name == "drainTo")
    return reading.is_holder(term.operands[0]) && is_other_place(reading, term.operands[1]);
  return is_other_place(reading, term.operands[0]) &&
         Use{effect_of(term).value_or(Use::Kind::kDoubt)}.adds() &&
         std::ranges::any_of(std::span(term.operands).subspan(1), carries);
}

}  // namespace

bool moves_entries(const Values& values, const Reading& reading, const classes::Guards& removal) {
  // What is stored whether or not the removal runs, such as the latest hit, is no removed entry.
  const auto goes_with_removal = [&](const Event& event) {
    const classes::Way given = classes::common_conditions(event.guards);
    return std::ranges::any_of(removal, [&](const classes::Way& way) {
      return deciding_conditions(values, reading, way, given).empty();
    });
  };
  return values.code().spend(reading.walk().events.size()) &&
         std::ranges::any_of(reading.walk().events, [&](const Event& event) {
           return stores_entry(values, reading, event) && goes_with_removal(event);
         });
}

}  // namespace leakloop::limits
