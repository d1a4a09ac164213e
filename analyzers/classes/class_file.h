#pragma once

// Reads from a class file what its methods make, call and store, and on which lines.

#include <cstdint>
#include <string_view>
#include <vector>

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

struct Method {
  std::string_view name;
  std::vector<Instruction> instructions;
};

// Points into the bytes that it was parsed from.
struct ClassFile {
  std::string_view name;
  std::string_view source_file;  // Without its folder; empty if it was stripped.
  std::string_view source_map;   // The SourceDebugExtension attribute, if any.
  std::vector<Method> methods;
};

// Accepts any version, since the format only ever gains attributes and kinds of constant. Throws
// hprof::Damage, which gives the offset.
ClassFile parse_class_file(std::string_view bytes);

}  // namespace leakloop::classes
