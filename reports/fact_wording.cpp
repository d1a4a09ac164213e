#include "reports/fact_wording.h"

#include <algorithm>
#include <span>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reports/wording.h"
#include "support/text.h"

namespace leakloop::reports {
namespace {

// "7, 14 and 29". Of a long run, the first and the last few stand for all.
std::string listed_by_dump(const PinFacts& facts, int PinFacts::AtDump::* measure) {
  constexpr size_t kMostListed = 5;
  std::vector<std::string> parts;
  parts.reserve(facts.dumps.size());
  for (const PinFacts::AtDump& dump : facts.dumps) parts.push_back(std::to_string(dump.*measure));
  if (parts.size() == 1) return parts.front();
  if (parts.size() > kMostListed) {
    parts.erase(parts.begin() + 2, parts.end() - (kMostListed - 2));
    parts[1] = "...";
  }
  return fmt::format("{} and {}", fmt::join(std::span(parts).first(parts.size() - 1), ", "),
                     parts.back());
}

std::string release_phrase(const PinFacts& facts) {
  int64_t released = 0;
  for (const PinFacts::AtDump& dump : facts.dumps) released += dump.released;
  if (released > 0) return fmt::format(", and let {} go", released);
  return facts.dumps.size() > 1 ? ", and let none go" : "";
}

std::string holder_sentence(const Limit& limit) {
  switch (limit.kind) {
    case Limit::Kind::kUnknown:
      return "No limit was found.";
    case Limit::Kind::kEmptiedElsewhere:
      return "Its holder has no limit, and lets go only when code tells it to.";
    case Limit::Kind::kKeyed:
    case Limit::Kind::kOwned:
    case Limit::Kind::kNeverEmptied:
      return "No loaded code removes from its holder.";
    default:
      if (limit.entries && limit.size > *limit.entries)
        return fmt::format("By its code, its holder {}, but that does not work.",
                           limit_phrase(limit));
      return fmt::format("Its holder {}.", limit_phrase(limit));
  }
}

}  // namespace

std::string limit_phrase(const Limit& limit) {
  std::vector<std::string> parts;
  if (limit.entries)
    parts.push_back(fmt::format("keeps at most {} {}", with_separators(*limit.entries),
                                *limit.entries == 1 ? "entry" : "entries"));
  if (limit.seconds) parts.push_back("drops its entries after " + format_duration(*limit.seconds));
  if (limit.kind == Limit::Kind::kTime && !limit.seconds)
    parts.emplace_back("drops its entries after a time that cannot be read");
  if (limit.kind == Limit::Kind::kSize && !limit.entries)
    parts.emplace_back("is trimmed to a size that cannot be read");
  return fmt::to_string(fmt::join(parts, " and "));
}

std::string facts_line(const Pin& pin) {
  if (pin.suite) return facts_line(pin, *pin.suite) + " " + holder_sentence(pin.limit);
  if (!pin.facts || !pin.ruling || pin.facts->dumps.empty()) return "";
  const PinFacts& facts = *pin.facts;
  const PinFacts::AtDump& last = facts.last();
  const char* plural = facts.dumps.size() > 1 ? "s" : "";
  const std::string age =
      last.held == 0 || pin.pile
          ? ""
          : fmt::format(" The oldest is {} old.", format_duration(last.oldest_seconds));
  return fmt::format("Ruled {}: it held {} after iteration{} {}{}.{} {}", name_of(*pin.ruling),
                     listed_by_dump(facts, &PinFacts::AtDump::held), plural,
                     listed_by_dump(facts, &PinFacts::AtDump::iteration), release_phrase(facts),
                     age, holder_sentence(facts.limit));
}

}  // namespace leakloop::reports
