#pragma once

// Gives the terms of a walk the values that they have in a dump.

#include <optional>
#include <vector>

#include "analyzers/limits/code.h"

namespace leakloop::limits {

using classes::Term;

// A part of a sum, such as the `- 2 * n` of `size - 2 * n`.
struct Summand {
  double factor = 1;
  const Term* term = nullptr;
};

class Values {
 public:
  // `context` has the objects that `this` may stand for, the likeliest first. `home` is the loader
  // of the code.
  Values(Code& code, heap::LoaderId home, std::vector<heap::NodeId> context)
      : code_(code), graph_(code.graph()), home_(home), context_(std::move(context)) {}

  Code& code() const { return code_; }
  heap::LoaderId home() const { return home_; }

  // The same, for the code of one more object.
  Values within(heap::NodeId object) const;

  heap::NodeId node_of(const Term* term, int depth = 0) const;
  std::optional<double> number_of(const Term* term, int depth = 0) const;
  std::optional<bool> holds(const classes::Condition& condition) const;

  // The seconds in a TimeUnit, a ChronoUnit or a Duration.
  std::optional<double> seconds_in(const Term* term, int depth = 0) const;

  // The parts of `left - right`. A variable of a loop counts with the value that it starts with.
  std::vector<Summand> difference(const Term* left, const Term* right) const;

  // The method that a call reaches, if the dump leaves no doubt of it.
  classes::MethodRef callee_of(const classes::CallSite& site) const;

 private:
  heap::NodeId in_context(std::string_view class_name) const;
  std::optional<heap::Field> field_of(const Term& term, int depth) const;
  std::optional<double> result_of(const Term& call, int depth) const;
  void add_summands(const Term* term, double factor, int depth, std::vector<Summand>& sum) const;

  Code& code_;
  const heap::Graph& graph_;
  heap::LoaderId home_;
  std::vector<heap::NodeId> context_;
};

// The seconds in the unit that a name ends with, as in "MINUTES", "ofMillis" or "plusSeconds".
std::optional<double> unit_named(std::string_view name);

}  // namespace leakloop::limits
