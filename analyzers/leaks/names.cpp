#include "analyzers/leaks/names.h"

#include <boost/crc.hpp>
#include <fmt/core.h>
#include <re2/re2.h>

namespace leakloop::leaks {

std::string without_generated_numbers(std::string_view name) {
  static const RE2 kNumbered(
      R"((\$\$Lambda|\$Proxy|jdk\.proxy|GeneratedMethodAccessor|GeneratedConstructorAccessor))"
      R"((?:\$?\d+)?(?:[./+](?:0x[0-9a-f]+|\d+))?)");
  static const RE2 kHashed(R"((CGLIB\$|\$ByteBuddy|\$HibernateProxy|\$MockitoMock)\$\w+)");
  static const RE2 kHiddenClassAddress(R"([+/.]0x[0-9a-f]{8,})");
  std::string text(name);
  if (text.find_first_of("0123456789$") == std::string::npos) return text;
  RE2::GlobalReplace(&text, kNumbered, "\\1");
  RE2::GlobalReplace(&text, kHashed, "\\1");
  RE2::GlobalReplace(&text, kHiddenClassAddress, "");
  return text;
}

std::string without_numbers(std::string_view name) {
  static const RE2 kNumber(R"((?:\b|_)[0-9a-z]{20,}|\b[0-9a-f]*\d[0-9a-f]*\b|\d+)");
  std::string text(name);
  if (text.find_first_of("0123456789") != std::string::npos) {
    RE2::GlobalReplace(&text, kNumber, "#");
  }
  return text;
}

bool has_jdk_name(std::string_view class_name) {
  static const RE2 kJdk(R"(^(?:(?:java|javax|jdk|sun|com\.sun|org\.w3c|org\.xml|org\.ietf)\.|<|)"
                        R"((?:boolean|char|float|double|byte|short|int|long)\[))");
  return RE2::PartialMatch(class_name, kJdk);
}

std::string_view package_of(std::string_view class_name) {
  const size_t dot = class_name.substr(0, class_name.find("$$")).rfind('.');
  return dot == std::string_view::npos ? std::string_view() : class_name.substr(0, dot);
}

std::string fingerprint(std::string_view cause, std::string_view suspect,
                        std::string_view loader_type) {
  const std::string text = fmt::format("{}\n{}\n{}", cause, without_generated_numbers(suspect),
                                       without_generated_numbers(loader_type));
  boost::crc_optimal<64, 0x42F0E1EBA9EA3693, ~uint64_t{0}, ~uint64_t{0}, true, true> crc64_xz;
  crc64_xz.process_bytes(text.data(), text.size());
  return fmt::format("v1:{:016x}", crc64_xz.checksum());
}

}  // namespace leakloop::leaks
