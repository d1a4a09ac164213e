#include "analyzers/suite/records.h"

#include "support/regex.h"

namespace leakloop::suite {

bool is_of_test_framework(std::string_view name) {
  static const RE2 kFramework(
      R"(^(?:junit|leakloop|(?:worker\.)?org\.gradle|io\.kotest|net\.jqwik|com\.intellij\.rt|)"
      R"(org\.(?:junit|opentest4j|testng|spockframework|scalatest|jacoco|apache\.maven\.surefire))\.)",
      RE2::Latin1);
  return partial_match(name, kFramework);
}

bool is_of_class_loading(std::string_view field) {
  static const RE2 kLoading(
      R"(^(?:java\.lang\.(?:ClassLoader|Module|Class\b|invoke\.)|java\.util\.(?:zip|jar)\.|)"
      R"(java\.(?:net\.URL|security\.Secure)ClassLoader|jdk\.internal\.(?:loader|jimage)\.|)"
      R"(sun\.misc\.URLClassPath|sun\.net\.www\.protocol\.jar\.))",
      RE2::Latin1);
  return partial_match(field, kLoading);
}

}  // namespace leakloop::suite
