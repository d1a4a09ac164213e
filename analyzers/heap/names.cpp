#include "analyzers/heap/names.h"

#include <algorithm>
#include <array>

#include "support/regex.h"
#include "support/text.h"

namespace leakloop::heap {
namespace {

const RE2& random_suffix() {
  static const RE2 kSuffix(R"((CGLIB\$|\$ByteBuddy|\$HibernateProxy|\$MockitoMock)\$\w+)");
  return kSuffix;
}

}  // namespace

std::string without_generated_numbers(std::string_view name) {
  static const RE2 kNumbered(
      R"((\$\$Lambda|\$Proxy|jdk\.proxy|GeneratedMethodAccessor|GeneratedConstructorAccessor))"
      R"((?:\$?\d+)?(?:[./+](?:0x[0-9a-f]+|\d+))?)");

  static const RE2 kHiddenClassAddress(R"([+/.]0x[0-9a-f]{8,})");
  std::string text(name);
  if (text.find_first_of("0123456789$") == std::string::npos) return text;
  RE2::GlobalReplace(&text, kNumbered, "\\1");
  RE2::GlobalReplace(&text, random_suffix(), "\\1");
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

std::string pattern_of_class(std::string_view name) {
  std::string text(name);
  RE2::GlobalReplace(&text, random_suffix(), "\\1$#");
  return without_numbers(text);
}

bool is_made_up_name(std::string_view name) {
  static const RE2 kMadeUp(R"([a-z_-]{0,12}[0-9a-f-]*\d[0-9a-f-]{15,}(?:\.jar|\.tmp)?)");
  return full_match(name, kMadeUp);
}

bool has_jdk_name(std::string_view class_name) {
  static const RE2 kJdk(R"(^(?:(?:java|javax|jdk|sun|com\.sun|org\.w3c|org\.xml|org\.ietf)\.|<|)"
                        R"((?:boolean|char|float|double|byte|short|int|long)\[))");
  return partial_match(class_name, kJdk);
}

std::string_view package_of(std::string_view class_name) {
  const size_t dot = class_name.substr(0, class_name.find("$$")).rfind('.');
  return dot == std::string_view::npos ? std::string_view() : class_name.substr(0, dot);
}

std::string portable_class_name(std::string_view name) {
  // Kotlin adds the name of the method, Groovy "_run_closure1", and Scala "$anon$1".
  static const RE2 kGenerated(
      R"(^(.*?)(?:\$\$(?:Lambda|anon)|\$_\w*closure\d|(?:\$[a-z$][\w$-]*)?\$\d).*)");
  static const RE2 kProxy(R"(.*\$Proxy)");
  // Gradle names a script's class after a hash of its text.
  static const RE2 kHash(R"(_[0-9a-z]{20,})");
  std::string text = without_generated_numbers(name);
  if (full_match(text, kProxy)) return "$Proxy";
  // A test without groups is far quicker, and few names pass it.
  if (partial_match(text, kGenerated)) RE2::Replace(&text, kGenerated, "\\1$");
  RE2::GlobalReplace(&text, kHash, "_#");
  return text;
}

std::string portable_field_name(std::string_view name) {
  const std::string_view owner = name.substr(0, name.rfind('.'));
  const std::string portable = portable_class_name(owner);
  const std::string_view field = name.substr(owner.size());
  const bool is_captured = portable != owner && field.find('$') != std::string_view::npos;
  return is_captured ? portable : portable + std::string(field);
}

bool is_collection_class(std::string_view name) {
  constexpr std::array<std::string_view, 9> kLibraries{
      "com.google.common.collect.",     "com.google.common.cache.",
      "com.github.benmanes.caffeine.",  "it.unimi.dsi.fastutil.",
      "org.apache.commons.collections", "scala.collection.",
      "com.intellij.util.containers.",  "gnu.trove.",
      "org.eclipse.collections.",
  };
  const std::string_view package = package_of(name);
  if (package == "java.util" || package == "java.util.concurrent") {
    constexpr std::array kWords{"Map",    "List",      "Set",         "Queue",     "Deque",
                                "Vector", "Hashtable", "Collections", "Properties"};
    return std::ranges::any_of(kWords, [&](const char* word) { return contains(name, word); });
  }
  // Also a copy that was moved into another package, but not Kotlin's compiler.
  return name.starts_with("kotlin.") ||
         std::ranges::any_of(kLibraries, [&](auto part) { return contains(name, part); });
}

bool is_container_name(std::string_view class_name) {
  static const RE2 kContainer(R"((?:Map|List|Set|Queue|Deque|Node|Entry|Link)(?:$|\$))");
  return partial_match(class_name, kContainer);
}

}  // namespace leakloop::heap
