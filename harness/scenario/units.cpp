#include "harness/scenario/units.h"

#include <cmath>
#include <map>
#include <string>

#include <boost/algorithm/string/case_conv.hpp>

#include "support/error.h"
#include "support/regex.h"
#include "support/text.h"

namespace leakloop {

double parse_seconds(std::string_view text) {
  static const RE2 kPart(R"([\s\pZ]*(\d+\.?\d*|\.\d+)[\s\pZ]*([a-z]*)[\s\pZ]*)");
  static const std::map<std::string, double> kUnits{
      {"ms", 0.001}, {"msec", 0.001}, {"milli", 0.001}, {"millisecond", 0.001},
      {"", 1},       {"s", 1},        {"sec", 1},       {"second", 1},
      {"m", 60},     {"min", 60},     {"minute", 60},   {"h", 3600},
      {"hr", 3600},  {"hour", 3600},  {"d", 86400},     {"day", 86400}};
  const std::string lower = boost::algorithm::to_lower_copy(std::string(text));
  re2::StringPiece rest = as_piece(lower);
  double total = 0;
  double number = 0;
  int parts = 0;
  bool is_valid = true;
  for (std::string unit; is_valid && RE2::Consume(&rest, kPart, &number, &unit); ++parts) {
    if (unit.size() > 2 && unit.ends_with('s')) unit.pop_back();
    is_valid = kUnits.contains(unit) && (!unit.empty() || (parts == 0 && rest.empty()));
    total += is_valid ? number * kUnits.at(unit) : 0;
  }
  if (!is_valid || parts == 0 || !rest.empty()) {
    throw InputError("\"{}\" is no duration; write one such as 500ms, 90s, 1.5m or 8h", text);
  }
  constexpr double kMostSeconds = 366.0 * 86400;
  if (total > kMostSeconds) throw InputError("\"{}\" is longer than a year", text);
  return total;
}

int64_t parse_bytes(std::string_view text) {
  static const RE2 kSize(
      R"([\s\pZ]*(\d+\.?\d*|\.\d+)[\s\pZ]*(?:([kmgt])(?:i?b?)|b|bytes?)?[\s\pZ]*)");
  double number = 0;
  std::string prefix;
  if (!full_match(boost::algorithm::to_lower_copy(std::string(text)), kSize, &number, &prefix)) {
    throw InputError("\"{}\" is no size; write one such as 512k, 256m, 256 MiB or 1.5g", text);
  }
  const size_t power = prefix.empty() ? 0 : std::string_view("kmgt").find(prefix) + 1;
  const double bytes = std::ldexp(number, static_cast<int>(10 * power));
  if (bytes > 0x1p60) throw InputError("\"{}\" is larger than any machine", text);
  return std::llround(bytes);
}

int parse_count(std::string_view text) {
  static const RE2 kCount(R"([\s\pZ]*\+?(\d{1,9}|\d{1,3}(?:[_, ]\d{3}){1,2})[\s\pZ]*)");
  std::string digits;
  if (!full_match(text, kCount, &digits)) {
    throw InputError("\"{}\" is no whole number from 0 to 999,999,999", text);
  }
  std::erase_if(digits, [](char c) { return c < '0' || c > '9'; });
  return std::stoi(digits);
}

double parse_rate(std::string_view text) {
  double rate = 0;
  if (!full_match(trimmed(text), R"(\+?(\d{1,9}(?:\.\d*)?|\.\d+))", &rate)) {
    throw InputError("expected a number such as 1 or 0.5, but found \"{}\"", text);
  }
  return rate;
}

}  // namespace leakloop
