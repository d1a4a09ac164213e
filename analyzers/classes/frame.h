#pragma once

// The stack and the locals of a method in a walk, and what the instructions that do not jump do
// to them.

#include <vector>

#include "analyzers/classes/bytecode.h"
#include "analyzers/classes/walk_builder.h"

namespace leakloop::classes {

// As in the JVM, a long or a double takes two words. The second is null.
class Frame {
 public:
  Frame(WalkBuilder& builder, Position position) : at(std::move(position)), builder_(&builder) {}

  // These throw hprof::Damage.
  void execute(const Operation& operation);
  const Term* pop(size_t words = 1);

  void push(const Term* value, size_t words = 1);
  void set_local(size_t index, const Term* value);

  Position at;
  std::vector<const Term*> stack;
  std::vector<const Term*> locals;

 private:
  const ConstantPool& pool() const { return at.place.file->constants; }
  Term* make(Term term) { return builder_->make(std::move(term), at); }
  const Term* local(size_t index);
  std::vector<const Term*> pop_arguments(const Signature& signature);

  bool execute_constant(const Operation& operation);
  bool execute_move(const Operation& operation);
  bool execute_arithmetic(const Operation& operation);
  void execute_field(const Operation& operation);
  void execute_call(const Operation& operation);
  void execute_dynamic_call(const Operation& operation);
  void execute_other(const Operation& operation);

  WalkBuilder* builder_;
};

}  // namespace leakloop::classes
