#include "analyzers/classes/constant_pool.h"

#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/format.h>

namespace leakloop::classes {
namespace {

namespace tag {
enum : uint8_t {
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
}  // namespace tag

}  // namespace

ConstantPool::ConstantPool(hprof::Cursor& bytes) {
  const size_t count = bytes.u16();
  for (constants_.resize(1); constants_.size() < count;) {
    Constant constant{.tag = bytes.u8()};
    switch (constant.tag) {
      case tag::kUtf8:
        constant.text = bytes.bytes(bytes.u16());
        break;
      case tag::kInteger:
      case tag::kFloat:
        constant.text = bytes.bytes(4);
        break;
      case tag::kLong:
      case tag::kDouble:
        constant.text = bytes.bytes(8);
        constants_.push_back(std::exchange(constant, {}));  // These count as two.
        break;
      case tag::kMethodHandle:
        bytes.skip(1);
        [[fallthrough]];
      case tag::kClass:
      case tag::kString:
      case tag::kMethodType:
      case tag::kModule:
      case tag::kPackage:
        constant.first = bytes.u16();
        break;
      case tag::kFieldRef:
      case tag::kMethodRef:
      case tag::kInterfaceMethodRef:
      case tag::kNameAndType:
      case tag::kDynamic:
      case tag::kInvokeDynamic:
        constant.first = bytes.u16();
        constant.second = bytes.u16();
        break;
      default:
        throw hprof::Damage(bytes.offset() - 1,
                            fmt::format("a constant has the unknown tag {}", constant.tag));
    }
    constants_.push_back(constant);
  }
  end_ = bytes.offset();
}

void ConstantPool::read_bootstraps(hprof::Cursor bytes) {
  for (int count = bytes.u16(); count > 0; --count) {
    Bootstrap& bootstrap = bootstraps_.emplace_back(Bootstrap{bytes.u16()});
    for (int left = bytes.u16(); left > 0; --left) bootstrap.arguments.push_back(bytes.u16());
  }
}

const ConstantPool::Constant& ConstantPool::at(size_t index) const {
  if (index >= constants_.size())
    throw hprof::Damage(end_, fmt::format("there is no constant {}", index));
  return constants_[index];
}

Member ConstantPool::member(size_t index) const {
  const Constant& name_and_type = at(at(index).second);
  return {class_name(at(index).first), text(name_and_type.first), text(name_and_type.second)};
}

std::optional<DynamicCall> ConstantPool::dynamic_call(size_t index) const {
  const Constant& call = at(index);
  if (call.first >= bootstraps_.size()) return std::nullopt;
  const auto& [handle, arguments] = bootstraps_[call.first];
  DynamicCall found{.call = {"", text(at(call.second).first), text(at(call.second).second)},
                    .linker = member(at(handle).first).owner,
                    .arguments = arguments};
  if (found.linker == "java/lang/invoke/LambdaMetafactory" && arguments.size() > 1)
    found.lambda = member(at(arguments[1]).first);
  return found;
}

std::optional<std::string_view> ConstantPool::as_string(size_t index) const {
  return at(index).tag == tag::kString ? std::optional(text(at(index).first)) : std::nullopt;
}

std::optional<std::string_view> ConstantPool::as_class(size_t index) const {
  return at(index).tag == tag::kClass ? std::optional(class_name(index)) : std::nullopt;
}

std::optional<double> ConstantPool::as_number(size_t index) const {
  hprof::Cursor bits(at(index).text, 4);
  switch (at(index).tag) {
    case tag::kInteger:
      return static_cast<int32_t>(bits.u32());
    case tag::kFloat:
      return std::bit_cast<float>(bits.u32());
    case tag::kLong:
      return static_cast<double>(static_cast<int64_t>(bits.u64()));
    case tag::kDouble:
      return std::bit_cast<double>(bits.u64());
    default:
      return std::nullopt;
  }
}

bool ConstantPool::has_text(std::string_view text) const {
  return std::ranges::find(constants_, text, &Constant::text) != constants_.end();
}

bool ConstantPool::has_string(std::string_view text) const {
  return std::ranges::any_of(constants_, [&](const Constant& each) {
    return each.tag == tag::kString && each.first < constants_.size() &&
           constants_[each.first].text == text;
  });
}

std::vector<std::string_view> ConstantPool::class_names() const {
  std::vector<std::string_view> names;
  for (const Constant& each : constants_) {
    if (each.tag == tag::kClass && each.first < constants_.size())
      names.push_back(constants_[each.first].text);
  }
  return names;
}

}  // namespace leakloop::classes
