#pragma once

// Reads all the code that uses one field.

#include <list>
#include <map>
#include <set>

#include "analyzers/limits/path.h"
#include "analyzers/limits/reading.h"
#include "analyzers/limits/values.h"

namespace leakloop::limits {

class Survey {
 public:
  // `field` is the step of a path that goes over it.
  Survey(const Values& values, const Step& field);

  // One for each method at which a use of the field starts. A helper is read within its callers.
  std::vector<const Reading*> readings() const;

  // Whether the readings have all the code that can reach the field.
  bool is_complete() const { return is_complete_; }

  // Whether they also have the code that is not loaded yet, as far as the rest refers to it.
  bool has_unloaded_code() const { return has_unloaded_code_; }

  // Reads a method within its callers after all, if they can be found. It may be that the callers
  // keep a bound which the method does not.
  void widen(const Reading& reading);

  // Reads some other method, such as one that schedules a task, for what it does to the field.
  Reading read(classes::MethodRef method);

 private:
  struct Entry {
    std::list<Reading> attempts;  // The last one counts.
    bool is_within_callers = false;
  };

  bool names_field(const Term& term) const;
  bool is_of_other_owner(const Term& field) const;
  classes::MethodRef link(const classes::CallSite& site) const;
  bool is_entered_by_other(classes::MethodRef callee) const;
  const Reading& add(classes::MethodRef method, int depth);
  void read_callers(classes::MethodRef callee, int depth);

  const Values& values_;
  Code& code_;
  Step field_;
  std::set<std::string_view> relevant_;  // The names of the methods that lead to the field.
  std::map<const classes::Method*, Entry> entries_;
  std::vector<const classes::Method*> order_;
  bool is_complete_ = false;
  bool has_unloaded_code_ = false;
};

// Whether no code ever gives the step's field another value, once it has one.
bool is_never_rewritten(const Values& values, const Step& step);

}  // namespace leakloop::limits
