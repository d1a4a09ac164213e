#include "analyzers/classes/walk.h"

#include <algorithm>

#include "analyzers/classes/walk_builder.h"

namespace leakloop::classes {

bool Walk::is_inside(int loop, int outer) const {
  while (loop > outer) loop = outer_loops[static_cast<size_t>(loop)];
  return loop == outer;
}

Walk walk_method(MethodRef start, const Linker& linker) {
  Walk walk;
  walk.start = start;
  WalkBuilder builder(walk, linker);
  try {
    Position at{.place = start};
    std::vector<const Term*> arguments;
    if (!start.method->modifiers.is_static())
      arguments.push_back(builder.make({Term::Kind::kThis, {start.file->name}}, at));
    for (size_t left = signature_of(start.method->type).parameters.size(); left > 0; --left)
      arguments.push_back(builder.make({Term::Kind::kParameter}, at));
    const Term* result = builder.enter(start, arguments, at);
    if (start.method->type.ends_with(")Z")) at.guards = builder.outcomes_of(result, at).first;
    builder.record(Event::Kind::kReturn, result, nullptr, at);
  } catch (const hprof::Damage&) {
    walk.is_complete = false;
  }
  return walk;
}

bool mentions(const Term* term, const std::function<bool(const Term&)>& test) {
  constexpr size_t kMostTerms = 64;
  std::vector<const Term*> seen{term};
  for (size_t next = 0; term != nullptr && next < seen.size(); ++next) {
    if (test(*seen[next])) return true;
    for (const Term* operand : seen[next]->operands) {
      if (seen.size() == kMostTerms) break;
      if (std::ranges::count(seen, operand) == 0) seen.push_back(operand);
    }
  }
  return false;
}

// A first operand is always older than its term, so this ends.
const Term* plain(const Term* term) {
  while ((term->kind == Term::Kind::kLoop || term->kind == Term::Kind::kChoice) &&
         term->operands.size() == 1) {
    term = term->operands.front();
  }
  return term;
}

}  // namespace leakloop::classes
