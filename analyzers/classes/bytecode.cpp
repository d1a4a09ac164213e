#include "analyzers/classes/bytecode.h"

#include <algorithm>
#include <string_view>

#include <fmt/format.h>

namespace leakloop::classes {
namespace {

// The bytes that follow each opcode, sixteen opcodes a row. The switches and `wide` vary.
constexpr std::string_view kOperandBytes =
    "0000000000000000"
    "1212211111000000"
    "0000000000000000"
    "0000001111100000"
    "0000000000000000"
    "0000000000000000"
    "0000000000000000"
    "0000000000000000"
    "0000200000000000"
    "0000000002222222"
    "2222222221000000"
    "0022222224421200"
    "2200032244";

void read_switch(hprof::Cursor& code, Operation& operation) {
  code.skip(3 - operation.offset % 4);
  operation.targets.push_back(operation.offset + code.u32());
  const bool is_lookup = operation.opcode == op::kLookupSwitch;
  const uint32_t first = code.u32();
  for (size_t left = is_lookup ? first : size_t{code.u32() - first} + 1; left > 0; --left) {
    code.skip(is_lookup ? 4 : 0);
    operation.targets.push_back(operation.offset + code.u32());
  }
  std::ranges::sort(operation.targets);
  const auto repeated = std::ranges::unique(operation.targets);
  operation.targets.erase(repeated.begin(), repeated.end());
}

void read_operands(hprof::Cursor bytes, Operation& operation) {
  const uint8_t opcode = operation.opcode;
  if (opcode == op::kWideGoto) {
    operation.targets = {operation.offset + bytes.u32()};
  } else if ((opcode >= op::kFirstIfZero && opcode <= op::kGoto) || opcode == op::kIfNull ||
             opcode == op::kIfNotNull) {
    operation.targets = {operation.offset + static_cast<int16_t>(bytes.u16())};
  } else if (opcode == op::kPushByte) {
    operation.operand = (bytes.u8() ^ 0x80) - 0x80;
  } else if (opcode == op::kPushInteger) {
    operation.operand = static_cast<int16_t>(bytes.u16());
  } else if (opcode == op::kIncrement) {
    operation.operand = bytes.u8();
    operation.amount = (bytes.u8() ^ 0x80) - 0x80;
  } else if (!bytes.done()) {
    operation.operand = bytes.left() == 1 ? bytes.u8() : bytes.u16();
    if (opcode == op::kNewArrays) operation.amount = bytes.u8();
  }
}

// Some opcodes have their operand built in, and others differ only by the width of theirs.
void generalize(Operation& operation) {
  const auto become = [&](int opcode, int operand) {
    operation.opcode = static_cast<uint8_t>(opcode);
    operation.operand = operand;
  };
  constexpr int kShortForms = 20;  // For four locals of each of five types.
  const int short_load = operation.opcode - op::kLastLoad - 1;
  const int short_store = operation.opcode - op::kLastStore - 1;
  if (short_load >= 0 && short_load < kShortForms) {
    become(op::kFirstLoad + short_load / 4, short_load % 4);
  } else if (short_store >= 0 && short_store < kShortForms) {
    become(op::kFirstStore + short_store / 4, short_store % 4);
  } else if (operation.opcode > op::kLoadNull && operation.opcode < op::kPushLong) {
    become(op::kPushInteger, operation.opcode - op::kLoadNull - 2);
  } else if (operation.opcode == op::kPushByte) {
    operation.opcode = op::kPushInteger;
  } else if (operation.opcode == op::kLoadConstant + 1) {
    operation.opcode = op::kLoadConstant;
  } else if (operation.opcode == op::kWideGoto) {
    operation.opcode = op::kGoto;
  }
}

}  // namespace

std::vector<Operation> operations_of(hprof::Cursor code) {
  constexpr size_t kMostCodeBytes = 65535;
  if (code.left() > kMostCodeBytes) throw hprof::Damage(code.offset(), "a method is too long");
  std::vector<Operation> operations;
  for (const size_t begin = code.offset(); !code.done();) {
    Operation& operation = operations.emplace_back();
    operation.offset = static_cast<uint32_t>(code.offset() - begin);
    const uint8_t opcode = operation.opcode = code.u8();
    if (opcode == op::kTableSwitch || opcode == op::kLookupSwitch) {
      read_switch(code, operation);
    } else if (opcode == op::kWide) {
      operation.opcode = code.u8();
      operation.operand = code.u16();
      if (operation.opcode == op::kIncrement) operation.amount = static_cast<int16_t>(code.u16());
    } else if (opcode < kOperandBytes.size()) {
      read_operands(code.take(static_cast<size_t>(kOperandBytes[opcode] - '0')), operation);
      generalize(operation);
    } else {
      throw hprof::Damage(code.offset() - 1, fmt::format("there is no opcode {}", opcode));
    }
  }
  return operations;
}

}  // namespace leakloop::classes
