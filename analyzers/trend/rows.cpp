#include "analyzers/trend/rows.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <string>

#include "analyzers/model/loader_types.h"
#include "support/regex.h"

namespace leakloop::trend {
namespace {

std::optional<int64_t> number_in(std::string_view word) {
  constexpr size_t kMostDigits = 13;  // So that no sum of them overflows.
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
  if (error != std::errc() || end != word.end() || word.size() > kMostDigits) return std::nullopt;
  return static_cast<int64_t>(value);
}

}  // namespace

void split_words(std::string_view line, std::vector<std::string_view>& words) {
  words.clear();
  const auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\r'; };
  for (const char* end = line.begin(); end != line.end();) {
    const char* begin = std::find_if_not(end, line.end(), is_blank);
    end = std::find_if(begin, line.end(), is_blank);
    if (begin != end) words.emplace_back(begin, end);
  }
}

std::string_view leading_class_name(std::string_view text) {
  const std::string_view first_word = text.substr(0, text.find_first_of(" \t"));
  if (first_word.find('$') == std::string_view::npos) return first_word;
  return text.substr(0, text.find_first_of(" \t", text.rfind('$')));
}

std::optional<Row> histogram_row(Words words) {
  Row row;
  if (!words.empty() && words[0].ends_with(':')) {
    row.rank = number_in(words[0].substr(0, words[0].size() - 1)).value_or(0);
    if (row.rank == 0) return std::nullopt;
    words = words.subspan(1);
  }
  // The serviceability agent marks the JVM's own classes with a star.
  if (words.size() < 3 || (words.size() == 3 && words[2] == "*")) return std::nullopt;
  row.name = leading_class_name({words[words[2] == "*" ? 3 : 2].begin(), words.back().end()});
  const std::optional<int64_t> count = number_in(words[0]);
  const std::optional<int64_t> bytes = number_in(words[1]);
  const bool is_name = row.name.find_first_of("0123456789+-") != 0;
  if (!count || !bytes || !is_name) return std::nullopt;
  // JDK 5 prints the size first, and no object is smaller than one byte.
  row.count = std::min(*count, *bytes);
  row.bytes = std::max(*count, *bytes);
  return row;
}

std::optional<Row> loader_row(Words words) {
  if (words.size() >= 5 && words[3] == "+" && number_in(words[2])) {
    return Row{.bytes = number_in(words[2]).value_or(0)};
  }
  if (words.size() < 6 || (!words[0].starts_with("0x") && words[0] != "<bootstrap>")) {
    return std::nullopt;
  }
  const bool is_from_jmap = words[4] == "live" || words[4] == "dead";
  const std::optional<int64_t> bytes = number_in(words[is_from_jmap ? 2 : 5]);
  if (!bytes || (!is_from_jmap && words.size() < 7)) return std::nullopt;
  std::string_view type = words[is_from_jmap ? 5 : 6];
  if (type == "<internal>" || type == "<boot") type = kBootLoaderName;
  return Row{.name = type.substr(0, type.find('@')),
             .count = 1,
             .bytes = *bytes,
             .is_dead = words[4] == "dead"};
}

std::optional<std::vector<double>> jstat_row(Words words) {
  constexpr size_t kLeastColumns = 10;
  if (words.size() < kLeastColumns) return std::nullopt;
  std::vector<double> values;
  for (const std::string_view word : words) {
    const size_t point = std::min(word.find_first_of(".,"), word.size());
    const std::optional<int64_t> whole = number_in(word.substr(0, point));
    const std::string_view decimals = word.substr(std::min(point + 1, word.size()));
    if (word != "-" && (!whole || (point < word.size() && !number_in(decimals))))
      return std::nullopt;
    values.push_back(whole ? std::stod(std::to_string(*whole) + "." + std::string(decimals)) : 0);
  }
  return values;
}

std::vector<std::string_view> usual_jstat_header(size_t columns) {
  constexpr std::array kHeaders{
      "S0C S1C S0U S1U EC EU OC OU PC PU YGC YGCT FGC FGCT GCT",
      "S0C S1C S0U S1U EC EU OC OU MC MU CCSC CCSU YGC YGCT FGC FGCT GCT",
      "S0C S1C S0U S1U EC EU OC OU MC MU CCSC CCSU YGC YGCT FGC FGCT CGC CGCT GCT",
      "MCMN MCMX MC CCSMN CCSMX CCSC YGC FGC FGCT GCT",
      "MCMN MCMX MC CCSMN CCSMX CCSC YGC FGC FGCT CGC CGCT GCT",
  };
  std::vector<std::string_view> header;
  for (const char* text : kHeaders) {
    split_words(text, header);
    if (header.size() + 1 == columns) header.insert(header.begin(), "Timestamp");
    if (header.size() == columns) return header;
  }
  return {};
}

std::optional<double> time_in(std::string_view line) {
  static const RE2 kIso(
      R"((\d{4})[-/](\d\d)[-/](\d\d)[T _](\d\d):(\d\d)(?::(\d\d))?(?:[.,]\d+)?(?: ?([-+]\d\d):?(\d\d))?)");
  static const RE2 kDate(
      R"((?:(\d\d?) )?([A-Z][a-z]{2}) +(?:(\d\d?) |(\d{4}) )?(\d\d):(\d\d):(\d\d)(?: ([AP])M)?(?: [-+A-Z0-9]+)?(?: (\d{4}))?)");
  std::array<std::string, 9> part;
  const auto number = [&](size_t index) {
    return part.at(index).empty() ? 0 : std::stoi(part.at(index));
  };
  const auto seconds_of = [](int year, int month, int day, int hour, int minute, int second) {
    const std::chrono::sys_days date = std::chrono::year(year) / month / day;
    return static_cast<double>(date.time_since_epoch().count()) * 86400 + hour * 3600 +
           minute * 60 + second;
  };
  if (partial_match(line, kIso, part.data(), &part[1], &part[2], &part[3], &part[4], &part[5],
                    &part[6], &part[7])) {
    const int zone = number(6) * 60 + (part[6].starts_with('-') ? -number(7) : number(7));
    return seconds_of(number(0), number(1), number(2), number(3), number(4) - zone, number(5));
  }
  if (!partial_match(line, kDate, part.data(), &part[1], &part[2], &part[3], &part[4], &part[5],
                     &part[6], &part[7], &part[8])) {
    return std::nullopt;
  }
  const size_t month = std::string_view("JanFebMarAprMayJunJulAugSepOctNovDec").find(part[1]);
  if (month == std::string_view::npos || number(3) + number(8) == 0) return std::nullopt;
  const int hour = part[7].empty() ? number(4) : number(4) % 12 + (part[7] == "P" ? 12 : 0);
  return seconds_of(number(3) + number(8), static_cast<int>(month / 3) + 1, number(0) + number(2),
                    hour, number(5), number(6));
}

}  // namespace leakloop::trend
