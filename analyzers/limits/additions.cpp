#include "analyzers/limits/additions.h"

#include <algorithm>
#include <functional>

#include "support/regex.h"

namespace leakloop::limits {
namespace {

using classes::mentions;

// Whether the term may have another value after many additions than it has now. A setting that was
// read at the start cannot, and a method of String only computes from its operands.
bool may_change(const Values& values, const Term& term) {
  const classes::Member& member = term.member;
  if (term.kind == Term::Kind::kCall) return member.owner != "java/lang/String";
  if (term.kind != Term::Kind::kField) return false;
  const bool is_value = member.type.size() == 1 || member.type == "Ljava/lang/String;";
  const heap::ClassId owner = values.code().find(member.owner, values.home());
  const classes::DeclaredField* field = values.code().field_of(owner, member.name);
  return !is_value || field == nullptr || !field->modifiers.is_final();
}

bool may_bound(const Values& values, const Reading& reading, classes::ConditionId id) {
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
  return involves([&](const Term& term) { return may_change(values, term); });
}

// The function of `computeIfAbsent` runs on a condition that the JDK tests.
bool runs_only_if_absent(const classes::Walk& walk, const Term* callback) {
  return callback != nullptr && std::ranges::any_of(walk.events, [&](const Event& event) {
           return event.kind == Event::Kind::kCall &&
                  event.term->member.name == "computeIfAbsent" &&
                  event.term->operands.size() == 3 && event.term->operands[2] == callback;
         });
}

bool has_conditional_addition(const Values& values, const Reading* reading) {
  const auto is_conditional = [&](const classes::Way& way) {
    return std::ranges::any_of(way, [&](auto id) { return may_bound(values, *reading, id); });
  };
  return std::ranges::any_of(reading->uses(), [&](const Use& use) {
    return use.adds() && (std::ranges::all_of(use.event->guards, is_conditional) ||
                          runs_only_if_absent(reading->walk(), use.event->callback));
  });
}

// A class of the JDK may have an `equals` that cannot be read, so only Object is known to lack one.
bool is_equal_only_to_itself(const Values& values, std::string_view class_name) {
  constexpr int kMostAncestors = 20;
  const heap::ClassTable& classes = values.code().graph().classes();
  heap::ClassId id = values.code().find(class_name, values.home());
  for (int left = kMostAncestors; left > 0 && id != heap::kNoClass; --left) {
    if (classes[id].name == "java.lang.Object") return true;
    const classes::ClassFile* file = values.code().file_of(id);
    if (file == nullptr || std::ranges::count(file->methods, "equals", &classes::Method::name) > 0)
      return false;
    id = classes[id].superclass;
  }
  return false;
}

// A counter is a field to which the same code adds. Whatever else is done to it, such as taking a
// remainder, may make it repeat.
bool is_unique(const Reading& reading, const Term* term, int depth = 0) {
  static const RE2 kSources("randomUUID|incrementAndGet|getAndIncrement|nanoTime");
  static const RE2 kKeepers(R"(valueOf|toString|append|concat|makeConcat\w*|\+)");
  constexpr int kMostDepth = 8;
  term = classes::plain(term);
  if (term->kind == Term::Kind::kField) {
    const auto counts = [&](const Event& store) {
      const Term* value = classes::plain(store.value);
      return value->kind == Term::Kind::kArithmetic && value->member.name == "+" &&
             std::ranges::count(value->operands, term) > 0;
    };
    return reading.writes(*term) && std::ranges::all_of(reading.walk().events, [&](auto& event) {
             return event.kind != Event::Kind::kStore || event.term->member != term->member ||
                    counts(event);
           });
  }
  if (term->kind == Term::Kind::kCall && full_match(term->member.name, kSources)) return true;
  return depth < kMostDepth && full_match(term->member.name, kKeepers) &&
         std::ranges::any_of(
             term->operands, [&](const Term* part) { return is_unique(reading, part, depth + 1); });
}

}  // namespace

bool adds_only_new_keys(const Values& values, const Survey& survey) {
  return std::ranges::all_of(survey.readings(), [&](const Reading* reading) {
    return std::ranges::all_of(reading->uses(), [&](const Use& use) {
      if (!use.adds()) return true;
      if (use.kind != Use::Kind::kAdd || use.event->term->operands.size() < 2) return false;
      const Term* key = classes::plain(use.event->term->operands[1]);
      return key->kind == Term::Kind::kNew ? is_equal_only_to_itself(values, key->member.owner)
                                           : is_unique(*reading, key);
    });
  });
}

bool adds_on_condition(const Values& values, Survey& survey) {
  constexpr int kMostLevelsOfCallers = 3;
  const auto is_conditional = std::bind_front(has_conditional_addition, std::cref(values));
  std::set<const classes::Method*> widened;
  for (int level = 0; level < kMostLevelsOfCallers; ++level) {
    const std::vector<const Reading*> readings = survey.readings();
    if (std::ranges::any_of(readings, is_conditional)) return true;
    for (const Reading* reading : readings) {
      if (reading->adds() && widened.insert(reading->walk().start.method).second)
        survey.widen(*reading);
    }
  }
  return std::ranges::any_of(survey.readings(), is_conditional);
}

}  // namespace leakloop::limits
