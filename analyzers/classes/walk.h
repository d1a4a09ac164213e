#pragma once

// Runs a method on symbols in place of values, and lists what it does and on which conditions.
//
// Each instruction is visited once. A walk enters the methods that are called, so it makes no
// difference whether a value passes through a local, a getter, an accessor or a helper. It also
// enters a lambda or a Runnable at the place where that is made.

#include <deque>
#include <functional>
#include <set>
#include <vector>

#include "analyzers/classes/class_file.h"
#include "analyzers/classes/guards.h"

namespace leakloop::classes {

struct MethodRef {
  const ClassFile* file = nullptr;
  const Method* method = nullptr;  // Null if there is none.
};

// A value, as the expression that made it.
struct Term {
  enum class Kind : uint8_t {
    kOther,       // Computed from the operands in a way that is not followed.
    kNull,        // The constant null.
    kNumber,      // The constant `number`.
    kText,        // The string constant `member.name`.
    kThis,        // Of the method where the walk starts, whose class is `member.owner`.
    kParameter,   // Of that method.
    kGiven,       // A parameter of a lambda.
    kField,       // Of the operand. A static field has none.
    kElement,     // Of the array that is the first operand.
    kLength,      // Of an array.
    kCall,        // The result of a call that was not entered. A receiver is the first operand.
    kNew,         // An object of `member.owner`. The operands are those of its constructor.
    kLambda,      // Whose code is `member`. The operands are what it captures.
    kArithmetic,  // `member.name` is one of + - * / % & ^, or <=> for a comparison.
    kChoice,      // One of the operands, each with its `guards`.
    kLoop,        // The first operand at first, and in later turns of a loop any of the others.
  };

  Kind kind = Kind::kOther;
  Member member;
  std::vector<const Term*> operands;
  double number = 0;
  bool has_receiver = false;
  // For a choice, when each operand is chosen. For a lambda, the one entry says when it returns
  // true.
  std::vector<Guards> guards;
  std::string_view maker;          // The class whose code made it.
  const Term* callback = nullptr;  // The lambda or Runnable whose code made it.
  size_t index = 0;                // In the walk's terms.
  size_t moment = 0;               // The number of events that came before it.
};

// The opposite of a relation differs from it in the lowest bit, as with the JVM's jumps.
enum class Relation : uint8_t { kEqual, kUnequal, kLess, kAtLeast, kGreater, kAtMost };

struct Condition {
  const Term* left = nullptr;  // Null if the test is not followed, as for a switch or a `catch`.
  const Term* right = nullptr;
  Relation relation = Relation::kEqual;
  bool ends_loop = false;  // So it comes true sooner or later.
};

struct Event {
  enum class Kind : uint8_t {
    kCall,    // `term` is a call that was not entered.
    kStore,   // `term` is a field or an element, and gets `value`.
    kReturn,  // `term` goes to code outside the walk. The last one is that of the first method;
              // if it returns a boolean, the guards say when that is true.
  };

  Kind kind = Kind::kCall;
  const Term* term = nullptr;
  const Term* value = nullptr;
  Guards guards;
  const Term* callback = nullptr;  // The innermost lambda or Runnable that it is part of.
  int loop = 0;                    // Numbers the innermost loop or callback; zero outside of all.
  bool is_in_loop = false;         // There is a loop around it, within that callback.
  MethodRef place;
  size_t moment = 0;  // Its index in the walk's events.
};

// Its terms point to each other, so it can be moved but not copied.
struct Walk {
  Walk() = default;
  Walk(Walk&&) noexcept = default;
  Walk& operator=(Walk&&) noexcept = default;
  ~Walk() = default;

  // Whether a loop is `outer`, or lies within it.
  bool is_inside(int loop, int outer) const;

  MethodRef start;
  std::deque<Term> terms;
  std::vector<Condition> conditions;  // By their ids.
  std::vector<Event> events;          // In the order of the code.
  std::vector<int> outer_loops{0};    // For each loop, the one around it, which has a lower number.
  std::set<const Method*> entered;
  bool is_complete = true;  // If not, the code was damaged or too long, and events are missing.
  size_t steps = 0;         // A measure of the work that it took.
};

struct CallSite {
  const Term& call;
  MethodRef caller;
  size_t depth = 0;
  bool is_exact = false;     // No subclass can override what it calls.
  bool is_callback = false;  // It is the code of a lambda or a Runnable.
};

// Finds the code of a call, if the walk is to enter it.
using Linker = std::function<MethodRef(const CallSite&)>;

Walk walk_method(MethodRef start, const Linker& linker);

// Whether the term passes the test, or is computed from one that does. Only the nearest are tried.
bool mentions(const Term* term, const std::function<bool(const Term&)>& test);

// Looks through a choice or a loop that has only one value.
const Term* plain(const Term* term);

}  // namespace leakloop::classes
