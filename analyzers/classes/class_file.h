#pragma once

// Reads from a class file what its methods make, call and store, and on which lines.

#include <cstdint>
#include <string_view>
#include <vector>

#include "analyzers/classes/constant_pool.h"

namespace leakloop::classes {

// The largest classes that compilers write have a few megabytes.
constexpr size_t kMostClassBytes = size_t{16} << 20;

// An instruction that names something. Classes are written with slashes, as in "java/lang/Thread".
struct Instruction {
  enum class Kind : uint8_t {
    kNew,        // Of the class `owner`.
    kCall,       // A dynamic call, as Groovy makes them, has no owner.
    kRead,       // Of the field `name`.
    kWrite,      // Of anything but the constant null.
    kLambda,     // Whose code is the method `name`.
    kText,       // The string constant `name`.
    kClassName,  // The constant `owner`.class.
  };

  Kind kind = Kind::kCall;
  std::string_view owner;
  std::string_view name;
  std::string_view type;      // The descriptor of a field: "Ljava/util/List;".
  int line = 0;               // Zero if the class has no line numbers.
  bool follows_this = false;  // `this` was loaded since the last instruction that names something.
};

// Of a class, a field or a method.
struct Modifiers {
  uint16_t bits = 0;

  bool is_visible_everywhere() const { return (bits & 0x0005) != 0; }  // Public or protected.
  bool is_private() const { return (bits & 0x0002) != 0; }
  bool is_static() const { return (bits & 0x0008) != 0; }
  bool is_final() const { return (bits & 0x0010) != 0; }
  bool is_synthetic() const { return (bits & 0x1000) != 0; }
};

struct DeclaredField {
  std::string_view name;
  std::string_view type;
  Modifiers modifiers;
};

// What is thrown by the code in [begin, end) may be caught at `target`.
struct Handler {
  uint16_t begin = 0;
  uint16_t end = 0;
  uint16_t target = 0;
};

struct Method {
  std::string_view name;
  std::vector<Instruction> instructions;
  std::string_view type;
  Modifiers modifiers;
  hprof::Cursor code;
  std::vector<Handler> handlers;
};

// Points into the bytes that it was parsed from.
struct ClassFile {
  std::string_view name;
  std::string_view source_file;  // Without its folder; empty if it was stripped.
  std::string_view source_map;   // The SourceDebugExtension attribute, if any.
  std::vector<Method> methods;   // Those that have code.
  std::vector<DeclaredField> fields;
  std::vector<std::string_view> interfaces;
  ConstantPool constants;
};

// Accepts any version, since the format only ever gains attributes and kinds of constant. Throws
// hprof::Damage, which gives the offset.
ClassFile parse_class_file(std::string_view bytes);

// Whether the method uses a field, calls a method or makes a lambda of this name and type.
bool refers_to(const ClassFile& file, const Method& method, std::string_view name,
               std::string_view type);

}  // namespace leakloop::classes
