#pragma once

// The constants of a class file, to which its instructions refer by number.

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "analyzers/hprof/cursor.h"

namespace leakloop::classes {

// A field or a method, as code names it. Classes are written with slashes.
struct Member {
  std::string_view owner;
  std::string_view name;
  std::string_view type;  // The descriptor: "Ljava/util/List;", "(I)V".

  auto operator<=>(const Member&) const = default;
};

// What an `invokedynamic` instruction stands for.
struct DynamicCall {
  Member call;                          // It has no owner.
  std::string_view linker;              // The class of its bootstrap method.
  std::span<const uint16_t> arguments;  // The constants that this method is given.
  std::optional<Member> lambda;         // The method that has the code, if the call makes a lambda.
};

// Each method throws hprof::Damage for a number that names no constant.
class ConstantPool {
 public:
  ConstantPool() = default;
  explicit ConstantPool(hprof::Cursor& bytes);

  // Takes the content of the BootstrapMethods attribute, which dynamic calls refer to.
  void read_bootstraps(hprof::Cursor bytes);

  std::string_view text(size_t index) const { return at(index).text; }
  std::string_view class_name(size_t index) const { return text(at(index).first); }
  Member member(size_t index) const;
  std::optional<DynamicCall> dynamic_call(size_t index) const;

  // Each is missing if the constant is of another kind.
  std::optional<std::string_view> as_string(size_t index) const;
  std::optional<std::string_view> as_class(size_t index) const;
  std::optional<double> as_number(size_t index) const;

  // A class that lacks a name cannot use what is so named, which spares a look at its code.
  bool has_text(std::string_view text) const;
  bool has_string(std::string_view text) const;
  std::vector<std::string_view> class_names() const;

 private:
  struct Constant {
    uint8_t tag = 0;
    uint16_t first = 0;
    uint16_t second = 0;
    std::string_view text;  // For a number, its bytes.
  };

  // The method that links a dynamic call, and the constants that it is given.
  struct Bootstrap {
    uint16_t handle = 0;
    std::vector<uint16_t> arguments;
  };

  const Constant& at(size_t index) const;

  std::vector<Constant> constants_;
  std::vector<Bootstrap> bootstraps_;
  size_t end_ = 0;  // The offset at which the constants end.
};

}  // namespace leakloop::classes
