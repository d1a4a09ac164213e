#include "analyzers/classes/frame.h"

#include <algorithm>
#include <array>
#include <ranges>

namespace leakloop::classes {
namespace {

// Opcodes that come in one form for each type have them in the order int, long, float, double.
size_t words_of_form(int form) { return form == 1 || form == 3 ? 2 : 1; }

// For the opcodes from `first` on, the words that each takes from the stack and puts on it.
struct Effects {
  uint8_t first;
  std::string_view taken;
  std::string_view put;
};

constexpr std::array kEffects{
    Effects{0x00, "0", "0"},                                // Nothing.
    Effects{0x2e, "22222222", "12121111"},                  // Loads from arrays.
    Effects{0x4f, "34343333", "00000000"},                  // Stores into arrays.
    Effects{0x74, "1212232323242424", "1212121212121212"},  // Negations, shifts and masks.
    Effects{0x85, "111222111222111", "212112122121111"},    // Conversions.
    Effects{0xbc, "111.1111", "111.1100"},                  // Arrays, casts and monitors.
};

}  // namespace

const Term* Frame::pop(size_t words) {
  if (words > stack.size()) throw hprof::Damage(0, "the code takes from an empty stack");
  const Term* value = words == 0 ? nullptr : stack[stack.size() - words];
  stack.resize(stack.size() - words);
  return value == nullptr ? make({}) : value;
}

void Frame::push(const Term* value, size_t words) {
  if (words > 0) stack.push_back(value);
  if (words > 1) stack.push_back(nullptr);
}

const Term* Frame::local(size_t index) {
  return index < locals.size() && locals[index] != nullptr ? locals[index] : make({});
}

void Frame::set_local(size_t index, const Term* value) {
  if (index >= locals.size()) {
    builder_->spend(index - locals.size());
    locals.resize(index + 1);
  }
  locals[index] = value;
}

std::vector<const Term*> Frame::pop_arguments(const Signature& signature) {
  std::vector<const Term*> arguments;
  for (const size_t words : std::views::reverse(signature.parameters))
    arguments.push_back(pop(words));
  std::ranges::reverse(arguments);
  return arguments;
}

void Frame::execute(const Operation& operation) {
  const uint8_t opcode = operation.opcode;
  if (execute_constant(operation) || execute_move(operation) || execute_arithmetic(operation))
    return;
  if (opcode >= op::kGetStatic && opcode <= op::kPutField) {
    execute_field(operation);
  } else if (opcode >= op::kInvokeVirtual && opcode <= op::kInvokeInterface) {
    execute_call(operation);
  } else if (opcode == op::kInvokeDynamic) {
    execute_dynamic_call(operation);
  } else {
    execute_other(operation);
  }
}

bool Frame::execute_constant(const Operation& operation) {
  const uint8_t opcode = operation.opcode;
  const auto index = static_cast<size_t>(operation.operand);
  if (opcode == op::kLoadNull) {
    push(make({Term::Kind::kNull}));
  } else if (opcode == op::kPushInteger) {
    push(builder_->number(operation.operand, at));
  } else if (opcode >= op::kPushLong && opcode < op::kPushFloat) {
    push(builder_->number(opcode - op::kPushLong, at), 2);
  } else if (opcode >= op::kPushFloat && opcode < op::kPushDouble) {
    push(builder_->number(opcode - op::kPushFloat, at));
  } else if (opcode >= op::kPushDouble && opcode < op::kPushByte) {
    push(builder_->number(opcode - op::kPushDouble, at), 2);
  } else if (opcode == op::kLoadConstant || opcode == op::kLoadWideConstant) {
    Term constant;
    if (const auto text = pool().as_string(index)) constant = {Term::Kind::kText, {"", *text}};
    if (const auto value = pool().as_number(index))
      constant = {.kind = Term::Kind::kNumber, .number = *value};
    push(make(std::move(constant)), opcode == op::kLoadConstant ? 1 : 2);
  } else if (opcode == op::kNew) {
    push(make({Term::Kind::kNew, {pool().class_name(index)}}));
  } else {
    return false;
  }
  return true;
}

bool Frame::execute_move(const Operation& operation) {
  const uint8_t opcode = operation.opcode;
  const auto index = static_cast<size_t>(operation.operand);
  if (opcode >= op::kFirstLoad && opcode <= op::kLastLoad) {
    push(local(index), words_of_form(opcode - op::kFirstLoad));
  } else if (opcode >= op::kFirstStore && opcode <= op::kLastStore) {
    set_local(index, pop(words_of_form(opcode - op::kFirstStore)));
  } else if (opcode == op::kPop || opcode == op::kPopTwo) {
    pop(opcode == op::kPop ? 1 : 2);
  } else if (opcode >= op::kFirstDuplicate && opcode < op::kSwap) {
    const int copied = 1 + (opcode - op::kFirstDuplicate) / 3;
    const int depth = copied + (opcode - op::kFirstDuplicate) % 3;
    if (std::ssize(stack) < depth) throw hprof::Damage(0, "the code copies from an empty stack");
    const std::vector<const Term*> top(stack.end() - copied, stack.end());
    stack.insert(stack.end() - depth, top.begin(), top.end());
  } else if (opcode == op::kSwap) {
    const Term* top = pop();
    const Term* below = pop();
    push(top);
    push(below);
  } else {
    return false;
  }
  return true;
}

bool Frame::execute_arithmetic(const Operation& operation) {
  const uint8_t opcode = operation.opcode;
  const auto combine = [&](std::string_view name, int form, size_t result_words) {
    const Term* right = pop(words_of_form(form));
    const Term* left = pop(words_of_form(form));
    const std::string_view type = std::string_view("IJFD").substr(static_cast<size_t>(form), 1);
    push(make({Term::Kind::kArithmetic, {"", name, type}, {left, right}}), result_words);
  };
  if (opcode >= op::kFirstArithmetic && opcode <= op::kLastArithmetic) {
    const int number = opcode - op::kFirstArithmetic;
    combine(std::string_view("+-*/%").substr(static_cast<size_t>(number / 4), 1), number % 4,
            words_of_form(number % 4));
  } else if (opcode == op::kIntegerAnd || opcode == op::kLongAnd) {
    combine("&", opcode - op::kIntegerAnd, words_of_form(opcode - op::kIntegerAnd));
  } else if (opcode == op::kIntegerXor) {
    combine("^", 0, 1);
  } else if (opcode >= op::kFirstCompare && opcode <= op::kLastCompare) {
    combine("<=>", (opcode - op::kFirstCompare + 3) / 2, 1);
  } else if (opcode == op::kIncrement) {
    const auto index = static_cast<size_t>(operation.operand);
    const Term* amount = builder_->number(operation.amount, at);
    set_local(index, make({Term::Kind::kArithmetic, {"", "+", "I"}, {local(index), amount}}));
  } else {
    return false;
  }
  return true;
}

void Frame::execute_field(const Operation& operation) {
  Term field{Term::Kind::kField, pool().member(static_cast<size_t>(operation.operand))};
  const size_t words = words_of(field.member.type);
  const bool is_store = operation.opcode == op::kPutStatic || operation.opcode == op::kPutField;
  const Term* value = is_store ? pop(words) : nullptr;
  if (operation.opcode >= op::kGetField) field.operands = {pop()};
  if (is_store) {
    builder_->record(Event::Kind::kStore, make(std::move(field)), value, at);
    return;
  }
  if (!field.operands.empty()) value = builder_->stored_in(field.operands[0], field.member.name);
  push(value == nullptr ? make(std::move(field)) : value, words);
}

void Frame::execute_call(const Operation& operation) {
  Term call{.kind = Term::Kind::kCall,
            .member = pool().member(static_cast<size_t>(operation.operand)),
            .has_receiver = operation.opcode != op::kInvokeStatic};
  const Signature signature = signature_of(call.member.type);
  call.operands = pop_arguments(signature);
  const Term* made = nullptr;
  if (call.has_receiver) {
    const Term* receiver = pop();
    // Of the constructors that run for a new object, only the first is that of its own class.
    if (call.member.name == "<init>" && receiver->kind == Term::Kind::kNew &&
        receiver->member.owner == call.member.owner && receiver->member.type.empty()) {
      made = builder_->construct(*receiver, call);
    }
    call.operands.insert(call.operands.begin(), receiver);
  }
  const bool is_exact = !call.has_receiver || operation.opcode == op::kInvokeSpecial;
  push(builder_->call(std::move(call), is_exact, at), signature.result);
  if (made != nullptr) builder_->enter_task(*made, at);
}

void Frame::execute_dynamic_call(const Operation& operation) {
  const auto dynamic = pool().dynamic_call(static_cast<size_t>(operation.operand));
  if (!dynamic) throw hprof::Damage(0, "a dynamic call has no bootstrap method");
  const Signature signature = signature_of(dynamic->call.type);
  std::vector<const Term*> arguments = pop_arguments(signature);
  if (const std::optional<Member> code = dynamic->lambda) {
    Term* lambda = make({Term::Kind::kLambda, *code, std::move(arguments)});
    builder_->enter_lambda(*lambda, at);
    push(lambda);
    return;
  }
  const Member callee{dynamic->linker, dynamic->call.name, dynamic->call.type};
  const Term* call = make({Term::Kind::kCall, callee, std::move(arguments)});
  builder_->record(Event::Kind::kCall, call, nullptr, at);
  push(call, signature.result);
}

void Frame::execute_other(const Operation& operation) {
  const uint8_t opcode = operation.opcode;
  if (opcode == op::kLoadElement || opcode == op::kStoreElement) {
    const Term* value = opcode == op::kStoreElement ? pop() : nullptr;
    const Term* index = pop();
    const Term* element = make({Term::Kind::kElement, {}, {pop(), index}});
    if (value != nullptr) builder_->record(Event::Kind::kStore, element, value, at);
    push(element, value == nullptr ? 1 : 0);
    return;
  }
  if (opcode == op::kNewArrays) {
    pop(static_cast<size_t>(operation.amount));
    push(make({}));
    return;
  }
  for (const auto& [first, taken, put] : kEffects) {
    const auto index = static_cast<size_t>(opcode - first);
    if (opcode < first || index >= taken.size()) continue;
    const Term* value = pop(static_cast<size_t>(taken[index] - '0'));
    const bool keeps_value = opcode == op::kCheckCast ||
                             (opcode >= op::kFirstConversion && opcode <= op::kLastConversion);
    const Term::Kind kind = opcode == op::kArrayLength ? Term::Kind::kLength : Term::Kind::kOther;
    push(keeps_value ? value : make({kind, {}, {value}}), static_cast<size_t>(put[index] - '0'));
    return;
  }
  throw hprof::Damage(0, "the code has an instruction that is not followed");
}

}  // namespace leakloop::classes
