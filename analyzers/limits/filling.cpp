#include "analyzers/limits/filling.h"

#include <algorithm>

namespace leakloop::limits {
namespace {

using enum Limit::Filling;

// Only its callers show whether a method is given a new object, or what they do with its result.
void widen_to_callers(Survey& survey) {
  constexpr int kLevels = 2;
  std::set<const classes::Method*> widened;
  for (int level = 0; level < kLevels; ++level) {
    for (const Reading* reading : survey.readings()) {
      if (!reading->is_initializer() && widened.insert(reading->walk().start.method).second)
        survey.widen(*reading);
    }
  }
}

// Whether the same code has made the collection, or the object that has it in a field.
bool adds_to_new_object(const Use& use) {
  if (use.event->callback != nullptr || use.event->term->operands.empty()) return false;
  const Term* subject = classes::plain(use.event->term->operands.front());
  if (subject->kind == Term::Kind::kField && !subject->operands.empty())
    subject = classes::plain(subject->operands.front());
  return subject->kind == Term::Kind::kNew;
}

template <class Test>
bool has_use(const Survey& survey, Test test) {
  return std::ranges::any_of(survey.readings(), [&](const Reading* reading) {
    return std::ranges::any_of(reading->uses(),
                               [&](const Use& use) { return test(*reading, use); });
  });
}

}  // namespace

// What a constructor or a static initializer adds is not among the uses.
Limit::Filling filling_of_holder(Survey& survey) {
  const bool may_be_given_more = has_use(survey, [](const Reading& reading, const Use& use) {
    return reading.replaces() || use.kind == Use::Kind::kReturn ||
           (use.kind == Use::Kind::kDoubt && !reading.is_initializer());
  });
  widen_to_callers(survey);
  if (has_use(survey, [](const Reading& /*reading*/, const Use& use) {
        return use.adds() && !adds_to_new_object(use);
      }))
    return kLater;
  return survey.is_complete() && !may_be_given_more ? kAsItIsMade : kUnknown;
}

Limit::Filling filling_of_entries(Survey& survey) {
  widen_to_callers(survey);
  if (has_use(survey, [](const Reading& /*reading*/, const Use& use) {
        return use.kind == Use::Kind::kFillEntry && !adds_to_new_object(use);
      }))
    return kLater;
  return survey.is_complete() ? kAsItIsMade : kUnknown;
}

}  // namespace leakloop::limits
