#include "analyzers/model/pin_facts.h"

#include <algorithm>
#include <array>

#include "analyzers/model/named_values.h"

namespace leakloop {
namespace {

constexpr auto kRulingNames = std::to_array<std::string_view>(
    {"expires", "piles-up", "freed-by-waiting", "breaks-strict-mode", "may-expire", "within-limit",
     "tolerated", "within-budget", "may-gain-again", "levelled-off", "may-be-pool", "breaks-budget",
     "may-level-off", "may-be-cache", "too-young", "limit-unread", "grows", "keeps-tests"});
static_assert(kRulingNames.size() == static_cast<size_t>(Ruling::kKeepsTests) + 1);

constexpr auto kLimitKindNames = std::to_array<std::string_view>(
    {"unknown", "size", "time", "emptied-elsewhere", "keyed", "owned", "never-emptied"});
static_assert(kLimitKindNames.size() == static_cast<size_t>(Limit::Kind::kNeverEmptied) + 1);

}  // namespace

bool PinFacts::has_let_go() const {
  return std::ranges::any_of(dumps, [](const AtDump& dump) { return dump.released > 0; });
}

bool PinFacts::has_no_remover() const {
  return (limit.kind == Limit::Kind::kNeverEmptied || limit.kind == Limit::Kind::kKeyed) &&
         !has_let_go();
}

int PinFacts::most_held() const {
  int most = 0;
  for (const AtDump& dump : dumps) most = std::max(most, dump.held);
  return most;
}

std::string_view name_of(Ruling ruling) { return kRulingNames.at(static_cast<size_t>(ruling)); }

std::optional<Ruling> ruling_named(std::string_view name) {
  return value_named<Ruling>(kRulingNames, name);
}

std::string_view name_of(Limit::Kind kind) { return kLimitKindNames.at(static_cast<size_t>(kind)); }

std::optional<Limit::Kind> limit_kind_named(std::string_view name) {
  return value_named<Limit::Kind>(kLimitKindNames, name);
}

}  // namespace leakloop
