// The format is that of chapter 4 of the Java Virtual Machine Specification.

#include "analyzers/classes/class_file.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "analyzers/classes/bytecode.h"

namespace leakloop::classes {
namespace {

using hprof::Cursor;
using hprof::Damage;
using Kind = Instruction::Kind;

using Attributes = std::vector<std::pair<std::string_view, Cursor>>;

// Pairs of the offset at which a line's code starts, and the line.
using LineStarts = std::vector<std::pair<size_t, int>>;

int line_at(const LineStarts& starts, size_t offset) {
  const auto after = std::ranges::upper_bound(starts, offset, {}, &LineStarts::value_type::first);
  return after == starts.begin() ? 0 : std::prev(after)->second;
}

class Parser {
 public:
  explicit Parser(std::string_view bytes) : rest_(bytes, 4) {}

  ClassFile parse() {
    if (rest_.left() > kMostClassBytes) throw Damage(0, "a class file may have 16 MiB");
    if (rest_.u32() != 0xCAFEBABE) throw Damage(0, "this is not a class file");
    rest_.skip(4);  // The version.
    pool_ = ConstantPool(rest_);
    rest_.skip(2);  // The flags.
    ClassFile file{.name = pool_.class_name(rest_.u16())};
    rest_.skip(2);  // The superclass.
    for (size_t left = rest_.u16(); left > 0; --left)
      file.interfaces.push_back(pool_.class_name(rest_.u16()));
    for (const Declaration& field : read_declarations())
      file.fields.push_back({field.name, field.type, field.modifiers});
    const std::vector<Declaration> methods = read_declarations();
    // The code is read last, since its dynamic calls refer to an attribute that follows it.
    for (auto [name, content] : read_attributes(rest_)) {
      if (name == "SourceFile") file.source_file = pool_.text(content.u16());
      if (name == "SourceDebugExtension") file.source_map = content.bytes(content.left());
      if (name == "BootstrapMethods") pool_.read_bootstraps(content);
    }
    for (const Declaration& method : methods) {
      for (const auto& [name, content] : method.attributes) {
        if (name == "Code") file.methods.push_back(read_code(content, method));
      }
    }
    file.constants = std::move(pool_);
    return file;
  }

 private:
  struct Declaration {
    Modifiers modifiers;
    std::string_view name;
    std::string_view type;
    Attributes attributes;
  };

  static Instruction naming(Kind kind, const Member& member) {
    return {kind, member.owner, member.name, member.type};
  }

  Attributes read_attributes(Cursor& bytes) const {
    Attributes attributes;
    for (int count = bytes.u16(); count > 0; --count) {
      const std::string_view name = pool_.text(bytes.u16());
      attributes.emplace_back(name, bytes.take(bytes.u32()));
    }
    return attributes;
  }

  std::vector<Declaration> read_declarations() {
    std::vector<Declaration> declarations;
    for (int count = rest_.u16(); count > 0; --count) {
      declarations.push_back({.modifiers = {rest_.u16()},
                              .name = pool_.text(rest_.u16()),
                              .type = pool_.text(rest_.u16()),
                              .attributes = read_attributes(rest_)});
    }
    return declarations;
  }

  std::optional<Instruction> loaded_constant(size_t index) const {
    if (const auto text = pool_.as_string(index)) return Instruction{Kind::kText, "", *text};
    if (const auto name = pool_.as_class(index)) return Instruction{Kind::kClassName, *name};
    return std::nullopt;
  }

  std::optional<Instruction> dynamic_call(size_t index) const {
    const std::optional<DynamicCall> dynamic = pool_.dynamic_call(index);
    if (!dynamic || dynamic->arguments.empty()) return std::nullopt;
    if (const std::optional<Member> lambda = dynamic->lambda) return naming(Kind::kLambda, *lambda);
    // Groovy passes the name of the method or property, and the concatenation of strings its
    // recipe.
    std::optional<Instruction> named = loaded_constant(dynamic->arguments[0]);
    if (named && dynamic->linker.starts_with("org/codehaus/groovy/"))
      named->kind = dynamic->call.name == "getProperty" ? Kind::kRead : Kind::kCall;
    return named;
  }

  std::optional<Instruction> decode(const Operation& operation, uint8_t previous) const {
    const auto index = static_cast<size_t>(operation.operand);
    switch (operation.opcode) {
      case op::kLoadConstant:
        return loaded_constant(index);
      case op::kGetStatic:
      case op::kGetField:
        return naming(Kind::kRead, pool_.member(index));
      case op::kPutStatic:
      case op::kPutField:
        if (previous == op::kLoadNull) return std::nullopt;
        return naming(Kind::kWrite, pool_.member(index));
      case op::kInvokeVirtual:
      case op::kInvokeSpecial:
      case op::kInvokeStatic:
      case op::kInvokeInterface:
        return naming(Kind::kCall, pool_.member(index));
      case op::kInvokeDynamic:
        return dynamic_call(index);
      case op::kNew:
        return Instruction{Kind::kNew, pool_.class_name(index)};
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

  Method read_code(Cursor attribute, const Declaration& declared) const {
    attribute.skip(4);  // The sizes of the stack and of the locals.
    Method method{.name = declared.name,
                  .type = declared.type,
                  .modifiers = declared.modifiers,
                  .code = attribute.take(attribute.u32())};
    for (int count = attribute.u16(); count > 0; --count) {
      method.handlers.push_back({attribute.u16(), attribute.u16(), attribute.u16()});
      attribute.skip(2);  // The class that it catches.
    }
    const LineStarts starts = read_line_starts(attribute);

    bool follows_this = false;
    uint8_t previous = 0;
    for (const Operation& operation : operations_of(method.code)) {
      follows_this = follows_this || (operation.opcode == op::kLastLoad && operation.operand == 0 &&
                                      !method.modifiers.is_static());
      if (std::optional<Instruction> named =
              decode(operation, std::exchange(previous, operation.opcode))) {
        named->line = line_at(starts, operation.offset);
        named->follows_this = std::exchange(follows_this, false);
        method.instructions.push_back(*named);
      }
    }
    return method;
  }

  Cursor rest_;
  ConstantPool pool_;
};

}  // namespace

ClassFile parse_class_file(std::string_view bytes) { return Parser(bytes).parse(); }

// The instructions leave out the writes of null, so those are looked for in the code.
bool refers_to(const ClassFile& file, const Method& method, std::string_view name,
               std::string_view type) {
  const auto is_it = [&](const auto& named) { return named.name == name && named.type == type; };
  if (std::ranges::any_of(method.instructions, is_it)) return true;
  if (type.starts_with('(')) return false;
  try {
    return std::ranges::any_of(operations_of(method.code), [&](const Operation& each) {
      return (each.opcode == op::kPutField || each.opcode == op::kPutStatic) &&
             is_it(file.constants.member(static_cast<size_t>(each.operand)));
    });
  } catch (const Damage&) {
    return true;
  }
}

}  // namespace leakloop::classes
