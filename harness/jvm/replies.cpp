#include "harness/jvm/replies.h"

#include <algorithm>
#include <charconv>
#include <string>

#include "analyzers/model/loader_types.h"
#include "support/regex.h"
#include "support/text.h"

namespace leakloop {

std::optional<LoaderTable> parse_loader_stats(std::string_view text) {
  static const RE2 kLoader(
      R"((?:0x[0-9a-f]+ +){2}(0x[0-9a-f]+) +(\d{1,12}) +\d+ +(\d{1,12}) +(\S.*?) *)");
  static const RE2 kHidden(R"( +(\d{1,12}) +\d+ +(\d{1,12}) +\+ .*)");
  LoaderTable table;
  LoaderCount* above = nullptr;
  for (const std::string_view line : lines_of(text)) {
    if (line.starts_with("Total = ")) return table;
    int64_t classes = 0;
    int64_t bytes = 0;
    std::string address;
    std::string type;
    if (full_match(line, kLoader, &address, &classes, &bytes, &type)) {
      above = &table.counts[type];
      ++above->loaders;
      // A parent that was never asked for a class has no data in the JVM, and so no address.
      const bool has_address = address.find_first_not_of("0x") != std::string::npos;
      if (has_address && can_leak(type)) table.loaders.push_back({address, type, classes});
    } else if (above == nullptr || !full_match(line, kHidden, &classes, &bytes)) {
      continue;
    }
    above->classes += classes;
    above->bytes += bytes;
  }
  return std::nullopt;
}

// A daemon has tens of thousands of rows in each sample, which a regular expression is too slow
// for.
std::vector<HistogramRow> parse_histogram(std::string_view text) {
  std::vector<HistogramRow> rows;
  for (std::string_view line : lines_of(text)) {
    const auto next_word = [&line] {
      line.remove_prefix(std::min(line.size(), line.find_first_not_of(' ')));
      const std::string_view word = line.substr(0, line.find(' '));
      line.remove_prefix(word.size());
      return word;
    };
    const auto next_number = [&](int64_t& number) {
      const std::string_view word = next_word();
      return std::from_chars(word.begin(), word.end(), number).ec == std::errc() && number >= 0 &&
             word.size() < 15;
    };
    HistogramRow row;
    if (!next_word().ends_with(':') || !next_number(row.instances) || !next_number(row.bytes))
      continue;
    row.name = next_word();
    rows.push_back(row);
  }
  return rows;
}

std::optional<MetaspaceUse> parse_metaspace(std::string_view text) {
  // The lines "Both" are missing without compressed class pointers, so the parts are added up.
  static const RE2 kUsed(
      R"((?m)^ *(?:Non-class:|Class:)?(?: *\d+ bytes capacity,)? *(\d{1,15}) bytes (?:\([^)]*\) )?used)");
  static const RE2 kCommitted(
      R"((?m)^ *(?:Non-class space:|Class space:)? *\d+ bytes reserved, +(\d{1,15}) bytes (?:\([^)]*\) )?committed)");
  static const RE2 kSummary(R"(Metaspace +used (\d{1,12})K,.* committed (\d{1,12})K)");
  const auto sum = [&](const RE2& pattern) {
    int64_t total = 0;
    re2::StringPiece rest = as_piece(text);
    for (int64_t bytes = 0; RE2::FindAndConsume(&rest, pattern, &bytes);) total += bytes;
    return total;
  };
  MetaspaceUse use{sum(kUsed), sum(kCommitted)};
  if (use.used > 0 && use.committed > 0) return use;
  if (!partial_match(text, kSummary, &use.used, &use.committed)) return std::nullopt;
  return MetaspaceUse{use.used * 1024, use.committed * 1024};
}

// A thread that stays in its pool calls take() instead.
std::set<int64_t> parse_thread_ids(std::string_view text) {
  static const RE2 kHeading(R"(" #(\d{1,18}) [^"\n]* nid=)", RE2::Latin1);
  std::set<int64_t> ids;
  re2::StringPiece rest = as_piece(text);
  for (int64_t id = 0; RE2::FindAndConsume(&rest, kHeading, &id);) ids.insert(id);
  return ids;
}

std::vector<IdleThread> parse_idle_threads(std::string_view text) {
  static const RE2 kTimedWait(
      R"(" #(\d{1,18}) [^"\n]* nid=(\w+).*\n(?:[ \t].*\n)*?)"
      R"(\tat (.*)\.poll\(.*\n\tat java\.util\.concurrent\.ThreadPoolExecutor\.getTask\()",
      RE2::Latin1);
  std::vector<IdleThread> threads;
  re2::StringPiece rest = as_piece(text);
  // The native id is hexadecimal before JDK 19.
  IdleThread thread;
  for (std::string queue; RE2::FindAndConsume(&rest, kTimedWait, &thread.id,
                                              RE2::CRadix(&thread.native_id), &queue);) {
    thread.runs_scheduled_tasks = queue.ends_with("$DelayedWorkQueue");
    threads.push_back(thread);
  }
  return threads;
}

std::optional<int64_t> parse_heap_used(std::string_view text) {
  // Each generation has a line; Shenandoah puts the number first.
  static const RE2 kUsed(R"((?:used (\d{1,9})([BKMG])|committed, (\d{1,9})([BKMG]) used))");
  std::optional<int64_t> total;
  for (const std::string_view line : lines_of(text)) {
    if (contains(line, "Metaspace") || contains(line, "class space")) continue;
    std::string number;
    std::string unit;
    std::string leading_number;
    std::string leading_unit;
    if (!partial_match(line, kUsed, &number, &unit, &leading_number, &leading_unit)) continue;
    const size_t power = std::string_view("BKMG").find(unit + leading_unit);
    total = total.value_or(0) + (std::stoll(number + leading_number) << (10 * power));
  }
  return total;
}

}  // namespace leakloop
