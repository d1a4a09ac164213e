#pragma once

// What the methods of one walk share: its terms, its conditions, and the limit on its work.

#include <map>
#include <span>

#include "analyzers/classes/walk.h"

namespace leakloop::classes {

// Where in a walk an instruction runs.
struct Position {
  MethodRef place;
  Guards guards{Way()};
  const Term* callback = nullptr;
  int loop = 0;
  int loop_of_callback = 0;
};

// A value, and when it is the one.
struct Alternative {
  const Term* value = nullptr;
  Guards guards;
};

class WalkBuilder {
 public:
  WalkBuilder(Walk& walk, const Linker& linker) : walk_(walk), linker_(linker) {}

  // Throws hprof::Damage once the walk has taken too long.
  void spend(size_t steps);

  Term* make(Term term, const Position& at);
  const Term* number(double value, const Position& at);
  const Term* choose(std::span<const Alternative> alternatives, const Position& at);
  void record(Event::Kind kind, const Term* term, const Term* value, const Position& at);
  int new_loop(int outer);

  // Returns the id of the outcome that is given.
  ConditionId add_test(Condition condition);
  void mark_as_ending_loop(ConditionId id) { walk_.conditions[id].ends_loop = true; }

  // Replaces guards that have grown too intricate with what is sure of them, and an unknown rest.
  Guards bounded(Guards guards);

  // When a value is true, and when it is false. For the result of `return size() > n`, that is the
  // comparison itself.
  std::pair<Guards, Guards> outcomes_of(const Term* value, const Position& at, int depth = 0);

  // What the walk has stored in a field of an object that it made, as in `val$n`; or null.
  const Term* stored_in(const Term* object, std::string_view field) const;

  // Gives a new object the type and the operands of the call of its constructor.
  const Term* construct(const Term& object, const Term& call);

  // Enters the call or records it. Returns its result, and leaves in `at` when it returns.
  const Term* call(Term call, bool is_exact, Position& at);

  // Walks the code of a lambda, or of a new object that may be a Runnable or a Callable.
  void enter_lambda(Term& lambda, Position at);
  void enter_task(const Term& object, Position at);

  const Term* enter(MethodRef callee, std::span<const Term* const> arguments, Position& at);

 private:
  MethodRef link(const Term& call, bool is_exact, bool is_callback, const Position& at) const;

  Walk& walk_;
  const Linker& linker_;
  std::vector<const Method*> stack_;
  std::map<std::pair<const Term*, std::string_view>, const Term*> stored_;
};

// The words of the stack that each parameter in a method's descriptor takes, and its result.
struct Signature {
  std::vector<size_t> parameters;
  size_t result = 0;
};
Signature signature_of(std::string_view descriptor);
size_t words_of(std::string_view type);

}  // namespace leakloop::classes
