#pragma once

// Decodes the code of a method, as chapter 6 of the Java Virtual Machine Specification gives it.

#include <cstdint>
#include <vector>

#include "analyzers/hprof/cursor.h"

namespace leakloop::classes {

// A range of opcodes that differ only by type or by relation goes by its first and its last.
namespace op {
enum : uint8_t {
  kLoadNull = 0x01,
  kPushLong = 0x09,
  kPushFloat = 0x0b,
  kPushDouble = 0x0e,
  kPushByte = 0x10,
  kPushInteger,
  kLoadConstant,
  kLoadWideConstant = 0x14,
  kFirstLoad,
  kLastLoad = 0x19,
  kLoadElement = 0x32,
  kFirstStore = 0x36,
  kLastStore = 0x3a,
  kStoreElement = 0x53,
  kPop = 0x57,
  kPopTwo,
  kFirstDuplicate,
  kSwap = 0x5f,
  kFirstArithmetic,
  kLastArithmetic = 0x73,
  kIntegerAnd = 0x7e,
  kLongAnd,
  kIntegerXor = 0x82,
  kIncrement = 0x84,
  kFirstConversion,
  kLastConversion = 0x93,
  kFirstCompare,
  kLastCompare = 0x98,
  kFirstIfZero,
  kFirstIfIntegers = 0x9f,
  kFirstIfReferences = 0xa5,
  kGoto = 0xa7,
  kTableSwitch = 0xaa,
  kLookupSwitch,
  kFirstReturn,
  kReturnNothing = 0xb1,
  kGetStatic,
  kPutStatic,
  kGetField,
  kPutField,
  kInvokeVirtual,
  kInvokeSpecial,
  kInvokeStatic,
  kInvokeInterface,
  kInvokeDynamic,
  kNew,
  kArrayLength = 0xbe,
  kThrow,
  kCheckCast,
  kWide = 0xc4,
  kNewArrays,
  kIfNull,
  kIfNotNull,
  kWideGoto,
};
}  // namespace op

// An instruction in its general form: `aload_0` is `aload 0`, and `iconst_1` is `sipush 1`.
struct Operation {
  uint32_t offset = 0;
  uint8_t opcode = 0;
  int32_t operand = 0;            // The number of a local or of a constant, or a plain integer.
  int32_t amount = 0;             // Of an increment, or of a new array's dimensions.
  std::vector<uint32_t> targets;  // The offsets to which it may jump.
};

// Throws hprof::Damage.
std::vector<Operation> operations_of(hprof::Cursor code);

}  // namespace leakloop::classes
