#include "reports/analysis_wording.h"

#include <algorithm>

#include <fmt/format.h>

#include "reports/object_wording.h"
#include "reports/wording.h"
#include "support/text.h"

namespace leakloop::reports {
namespace {

std::string size_text(int64_t bytes) { return format_bytes(static_cast<double>(bytes)); }

std::string error_sentence(const OutOfMemory& error) {
  const std::string usage =
      size_text(error.used_bytes) + (error.max_heap ? " of " + size_text(*error.max_heap) : "");
  switch (error.kind) {
    case OutOfMemory::Kind::kHeap:
      return fmt::format("The JVM ran out of heap, with {} in use.", usage);
    case OutOfMemory::Kind::kMetaspace:
      return "The JVM ran out of metaspace.";
    case OutOfMemory::Kind::kLargeArray:
      break;
  }
  return fmt::format(
      "Only {} of the heap were in use, so the thread most likely asked for one huge array.",
      usage);
}

std::string holder_sentence_of(const Pin& pin) {
  return fmt::format(
      "{} {}.",
      pin.cause == Cause::kStackLocal ? "A local variable in " + pin.suspect : pin.suspect,
      hold_line(pin));
}

std::string cache_sentence(const Pin& cache) {
  const Limit& limit = cache.limit;
  std::string sentence = fmt::format("{} It {}", holder_sentence_of(cache), limit_phrase(limit));
  if (!limit.entries || limit.size <= 0 || limit.size >= *limit.entries) return sentence + ".";
  const auto bytes =
      static_cast<double>(cache.pile.value_or(Pile()).bulk.value_or(Pile::Bulk()).bytes);
  return fmt::format(
      "{}, which would take about {}.", sentence,
      format_bytes(bytes * static_cast<double>(*limit.entries) / static_cast<double>(limit.size)));
}

std::string loader_sentence(const Analysis& analysis) {
  int loaders = 0;
  for (const Leak& leak : analysis.leaks) loaders += leak.loaders;
  return count_of(loaders, "loader") + " may have leaked.";
}

std::string cause_sentence(const Analysis& analysis, const OutOfMemory& error) {
  const auto cache =
      std::ranges::find_if(analysis.holders, [](const Pin& pin) { return pin.limit.is_stated(); });
  if (error.is_too_small_for_caches && cache != analysis.holders.end()) {
    const bool is_queue =
        cache->explanation && cache->explanation->remedy == Remedy::kSpeedUpConsumer;
    return " The heap is too small for its healthy caches. " + cache_sentence(*cache) +
           (is_queue ? " It is a queue, so its consumer may also be too slow." : "");
  }
  if (!analysis.leaks.empty()) {
    const Leak& leak = analysis.leaks.front();
    return " " + (leak.is_of_objects() ? holder_sentence_of(leak.pins.front())
                                       : loader_sentence(analysis));
  }
  if (error.kind == OutOfMemory::Kind::kMetaspace)
    return fmt::format(" It had loaded {}, and no loader looks leaked.",
                       count_of(analysis.counts.classes, "class"));
  return error.kind == OutOfMemory::Kind::kHeap ? " No holder that can grow has much of it, so the "
                                                  "heap may be too small for this program."
                                                : "";
}

std::string limit_cell(const Limit& limit) {
  if (limit.entries)
    return with_separators(*limit.entries) +
           (limit.seconds ? ", " + format_duration(*limit.seconds) : "");
  if (limit.seconds) return format_duration(*limit.seconds);
  if (limit.is_stated()) return "unreadable";
  if (limit.filling == Limit::Filling::kAsItIsMade) return "filled once";
  return limit.kind == Limit::Kind::kUnknown ? "not found" : "none";
}

}  // namespace

std::string_view word_for(const Analysis& analysis) {
  if (analysis.out_of_memory) return "out of memory";
  if (analysis.is_of_assertion) return analysis.leaks.empty() ? "not held" : "held";
  if (outcome_of(analysis) == Verdict::kLeak) return "suspects";
  return outcome_of(analysis) == Verdict::kPass ? "no old loaders" : "partial";
}

std::string headline(const Analysis& analysis) {
  if (analysis.is_of_assertion) {
    return analysis.leaks.empty() ? "No strong path leads to what the test has asserted to be gone."
                                  : "What the test has asserted to be gone is still strongly held.";
  }
  if (const std::optional<OutOfMemory>& error = analysis.out_of_memory)
    return error_sentence(*error) + cause_sentence(analysis, *error);
  if (!analysis.leaks.empty()) return loader_sentence(analysis);
  if (analysis.partial)
    return "No old loader is in the part that could be read, which proves nothing.";
  return "No class loader looks leaked. One dump cannot show growth, so other objects may still "
         "leak.";
}

std::string stack_heading(const OutOfMemory& error) {
  return error.thread.empty()
             ? "A thread threw the OutOfMemoryError here"
             : fmt::format("The thread \"{}\" threw the OutOfMemoryError here", error.thread);
}

Table holder_table(const Analysis& analysis) {
  using enum Column::Kind;
  const bool blames_one = std::ranges::any_of(analysis.leaks, &Leak::is_of_objects);
  Table table{.key = "holders",
              .title = blames_one ? "The next largest holders" : "The largest holders",
              .columns = {{"size", kBytes}, {"entries", kCount}, {"limit"}, {"holder"}}};
  for (const Pin& pin : analysis.holders) {
    const Pile pile = pin.pile.value_or(Pile());
    table.rows.push_back(
        {pile.bulk.value_or(Pile::Bulk()).bytes,
         pile.unit == Pile::Unit::kBytes ? Datum(std::string()) : Datum(pile.count),
         limit_cell(pin.limit), pin.suspect});
  }
  return table;
}

}  // namespace leakloop::reports
