// The format is that of chapter 4 of the Java Virtual Machine Specification.

#include "analyzers/classes/class_file.h"

#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "analyzers/hprof/cursor.h"

namespace leakloop::classes {
namespace {

using hprof::Cursor;
using hprof::Damage;
using Kind = Instruction::Kind;

enum Tag : uint8_t {
  kUtf8 = 1,
  kInteger = 3,
  kFloat,
  kLong,
  kDouble,
  kClass,
  kString,
  kFieldRef,
  kMethodRef,
  kInterfaceMethodRef,
  kNameAndType,
  kMethodHandle = 15,
  kMethodType,
  kDynamic,
  kInvokeDynamic,
  kModule,
  kPackage,
};

enum Opcode : uint8_t {
  kLoadNull = 0x01,
  kLoadConstant = 0x12,
  kLoadConstantWide = 0x13,
  kLoadThis = 0x2a,
  kIncrement = 0x84,
  kTableSwitch = 0xaa,
  kLookupSwitch = 0xab,
  kGetStatic = 0xb2,
  kPutStatic,
  kGetField,
  kPutField,
  kInvokeVirtual,
  kInvokeSpecial,
  kInvokeStatic,
  kInvokeInterface,
  kInvokeDynamicCall,
  kNewObject,
  kWide = 0xc4,
};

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

struct Constant {
  uint8_t tag = 0;
  uint16_t first = 0;
  uint16_t second = 0;
  std::string_view text;
};

// The method that links a dynamic call, and the constants that it is given.
struct Bootstrap {
  uint16_t handle = 0;
  std::vector<uint16_t> arguments;
};

using Attributes = std::vector<std::pair<std::string_view, Cursor>>;

// Pairs of the offset at which a line's code starts, and the line.
using LineStarts = std::vector<std::pair<size_t, int>>;

int line_at(const LineStarts& starts, size_t offset) {
  const auto after = std::ranges::upper_bound(starts, offset, {}, &LineStarts::value_type::first);
  return after == starts.begin() ? 0 : std::prev(after)->second;
}

// `offset` is that of the opcode in its method, which decides the padding of a switch.
void skip_operands(Cursor& code, uint8_t opcode, size_t offset) {
  if (opcode == kTableSwitch || opcode == kLookupSwitch) {
    code.skip(3 - offset % 4 + 4);
    const uint32_t first = code.u32();
    code.skip(opcode == kLookupSwitch ? size_t{first} * 8 : (size_t{code.u32() - first} + 1) * 4);
  } else if (opcode == kWide) {
    code.skip(code.u8() == kIncrement ? 4 : 2);
  } else if (opcode < kOperandBytes.size()) {
    code.skip(static_cast<size_t>(kOperandBytes[opcode] - '0'));
  } else {
    throw Damage(code.offset() - 1, fmt::format("there is no opcode {}", opcode));
  }
}

class Parser {
 public:
  explicit Parser(std::string_view bytes) : rest_(bytes, 4) {}

  ClassFile parse() {
    if (rest_.left() > kMostClassBytes) throw Damage(0, "a class file may have 16 MiB");
    if (rest_.u32() != 0xCAFEBABE) throw Damage(0, "this is not a class file");
    rest_.skip(4);  // The version.
    read_constants();
    rest_.skip(2);  // The flags.
    ClassFile file{.name = class_name(rest_.u16())};
    rest_.skip(2);                        // The superclass.
    rest_.skip(size_t{rest_.u16()} * 2);  // The interfaces.
    read_members();                       // The fields.
    const std::vector<Member> methods = read_members();
    // The code is read last, since its dynamic calls refer to an attribute that follows it.
    for (auto [name, content] : read_attributes(rest_)) {
      if (name == "SourceFile") file.source_file = text(content.u16());
      if (name == "SourceDebugExtension") file.source_map = content.bytes(content.left());
      if (name == "BootstrapMethods") read_bootstraps(content);
    }
    for (const Member& method : methods) {
      for (const auto& [name, content] : method.attributes) {
        if (name == "Code") file.methods.push_back({method.name, read_code(content, method)});
      }
    }
    return file;
  }

 private:
  struct Member {
    bool is_static = false;
    std::string_view name;
    Attributes attributes;
  };

  void read_constants() {
    const size_t count = rest_.u16();
    for (constants_.resize(1); constants_.size() < count;) {
      Constant constant{.tag = rest_.u8()};
      switch (constant.tag) {
        case kUtf8:
          constant.text = rest_.bytes(rest_.u16());
          break;
        case kLong:
        case kDouble:
          rest_.skip(8);
          constants_.emplace_back();  // These count as two.
          break;
        case kMethodHandle:
          rest_.skip(1);
          [[fallthrough]];
        case kClass:
        case kString:
        case kMethodType:
        case kModule:
        case kPackage:
          constant.first = rest_.u16();
          break;
        case kInteger:
        case kFloat:
        case kFieldRef:
        case kMethodRef:
        case kInterfaceMethodRef:
        case kNameAndType:
        case kDynamic:
        case kInvokeDynamic:
          constant.first = rest_.u16();
          constant.second = rest_.u16();
          break;
        default:
          throw Damage(rest_.offset() - 1,
                       fmt::format("a constant has the unknown tag {}", constant.tag));
      }
      constants_.push_back(constant);
    }
  }

  const Constant& constant(size_t index) const {
    if (index >= constants_.size())
      throw Damage(rest_.offset(), fmt::format("there is no constant {}", index));
    return constants_[index];
  }

  std::string_view text(size_t index) const { return constant(index).text; }
  std::string_view class_name(size_t index) const { return text(constant(index).first); }

  Instruction reference(Kind kind, size_t index) const {
    const Constant& member = constant(index);
    const Constant& name_and_type = constant(member.second);
    return {kind, class_name(member.first), text(name_and_type.first), text(name_and_type.second)};
  }

  Attributes read_attributes(Cursor& bytes) const {
    Attributes attributes;
    for (int count = bytes.u16(); count > 0; --count) {
      const std::string_view name = text(bytes.u16());
      attributes.emplace_back(name, bytes.take(bytes.u32()));
    }
    return attributes;
  }

  std::vector<Member> read_members() {
    constexpr uint16_t kStaticFlag = 8;
    std::vector<Member> members;
    for (int count = rest_.u16(); count > 0; --count) {
      Member member{.is_static = (rest_.u16() & kStaticFlag) != 0, .name = text(rest_.u16())};
      rest_.skip(2);  // The descriptor.
      member.attributes = read_attributes(rest_);
      members.push_back(std::move(member));
    }
    return members;
  }

  void read_bootstraps(Cursor bytes) {
    for (int count = bytes.u16(); count > 0; --count) {
      Bootstrap& bootstrap = bootstraps_.emplace_back(Bootstrap{bytes.u16()});
      for (int left = bytes.u16(); left > 0; --left) bootstrap.arguments.push_back(bytes.u16());
    }
  }

  std::optional<Instruction> loaded_constant(size_t index) const {
    const Constant& loaded = constant(index);
    if (loaded.tag == kString) return Instruction{Kind::kText, "", text(loaded.first)};
    if (loaded.tag == kClass) return Instruction{Kind::kClassName, text(loaded.first)};
    return std::nullopt;
  }

  std::optional<Instruction> dynamic_call(size_t index) const {
    const Constant& call = constant(index);
    if (call.first >= bootstraps_.size()) return std::nullopt;
    const auto& [handle, arguments] = bootstraps_[call.first];
    const std::string_view linker = reference(Kind::kCall, constant(handle).first).owner;
    if (linker == "java/lang/invoke/LambdaMetafactory" && arguments.size() > 1)
      return reference(Kind::kLambda, constant(arguments[1]).first);
    if (arguments.empty()) return std::nullopt;
    // Groovy passes the name of the method or property, and the concatenation of strings its
    // recipe.
    std::optional<Instruction> named = loaded_constant(arguments[0]);
    if (named && linker.starts_with("org/codehaus/groovy/")) {
      const bool is_read = text(constant(call.second).first) == "getProperty";
      named->kind = is_read ? Kind::kRead : Kind::kCall;
    }
    return named;
  }

  std::optional<Instruction> decode(uint8_t opcode, Cursor operands, uint8_t previous) const {
    switch (opcode) {
      case kLoadConstant:
        return loaded_constant(operands.u8());
      case kLoadConstantWide:
        return loaded_constant(operands.u16());
      case kGetStatic:
      case kGetField:
        return reference(Kind::kRead, operands.u16());
      case kPutStatic:
      case kPutField:
        if (previous == kLoadNull) return std::nullopt;
        return reference(Kind::kWrite, operands.u16());
      case kInvokeVirtual:
      case kInvokeSpecial:
      case kInvokeStatic:
      case kInvokeInterface:
        return reference(Kind::kCall, operands.u16());
      case kInvokeDynamicCall:
        return dynamic_call(operands.u16());
      case kNewObject:
        return Instruction{Kind::kNew, class_name(operands.u16())};
      default:
        return std::nullopt;
    }
  }

  LineStarts read_line_starts(Cursor attributes) const {
    LineStarts starts;
    for (auto [name, content] : read_attributes(attributes)) {
      if (name != "LineNumberTable") continue;
      for (int count = content.u16(); count > 0; --count) {
        const size_t offset = content.u16();
        starts.emplace_back(offset, content.u16());
      }
    }
    std::ranges::stable_sort(starts, {}, &LineStarts::value_type::first);
    return starts;
  }

  std::vector<Instruction> read_code(Cursor attribute, const Member& method) const {
    attribute.skip(4);  // The sizes of the stack and of the locals.
    Cursor code = attribute.take(attribute.u32());
    attribute.skip(size_t{attribute.u16()} * 8);  // The exception handlers.
    const LineStarts starts = read_line_starts(attribute);

    std::vector<Instruction> instructions;
    const size_t begin = code.offset();
    bool follows_this = false;
    for (uint8_t previous = 0; !code.done();) {
      const size_t offset = code.offset() - begin;
      const uint8_t opcode = code.u8();
      follows_this = follows_this || (opcode == kLoadThis && !method.is_static);
      if (std::optional<Instruction> named =
              decode(opcode, code, std::exchange(previous, opcode))) {
        named->line = line_at(starts, offset);
        named->follows_this = std::exchange(follows_this, false);
        instructions.push_back(*named);
      }
      skip_operands(code, opcode, offset);
    }
    return instructions;
  }

  Cursor rest_;
  std::vector<Constant> constants_;
  std::vector<Bootstrap> bootstraps_;
};

}  // namespace

ClassFile parse_class_file(std::string_view bytes) { return Parser(bytes).parse(); }

}  // namespace leakloop::classes
