#include "analyzers/limits/removers.h"

#include <algorithm>
#include <tuple>

#include "analyzers/limits/known_holders.h"
#include "support/regex.h"
#include "support/text.h"

namespace leakloop::limits {

namespace {

// The method whose call brings a removal about. A lambda that is kept for later has no such name.
classes::Member remover_of(const Reading& reading, const Event& removal) {
  const auto [file, method] = reading.walk().start;
  if (runs_with(reading.walk(), removal, nullptr)) return {file->name, method->name};
  const classes::Member& code = removal.callback->member;
  const bool is_named = removal.callback->kind == Term::Kind::kLambda &&
                        !code.owner.starts_with("java/") && !contains(code.name, "$");
  return is_named ? code : classes::Member();
}

}  // namespace

std::optional<std::string> likeliest_remover(const Holder& holder, const Survey& survey) {
  static const RE2 kUndoes(
      "^(?:un|de(?:reg|tach|lete|stroy)|remove|close|dispose|release|evict|invalidate|cancel)");
  std::vector<std::tuple<bool, bool, bool, bool, bool, std::string>> candidates;
  for (const Reading* reading : survey.readings()) {
    const classes::Modifiers modifiers = reading->walk().start.method->modifiers;
    const bool is_hidden =
        modifiers.is_private() || modifiers.is_synthetic() || reading->is_initializer();
    for (const Use& use : reading->uses()) {
      const bool empties_entry = use.kind == Use::Kind::kEmptyEntry && holder.has_inner_collections;
      if (!use.removes() && !empties_entry) continue;
      const auto [owner, name, type] = remover_of(*reading, *use.event);
      candidates.emplace_back(name.empty(), is_hidden, reading->adds(),
                              !partial_match(name, kUndoes), use.kind != Use::Kind::kRemove,
                              name.empty() ? "" : with_dots(owner).append(".").append(name));
    }
  }
  if (candidates.empty()) return std::nullopt;
  return std::get<std::string>(*std::ranges::min_element(candidates));
}

bool is_never_emptied(const heap::Graph& graph, const Holder& holder, const Survey& survey) {
  const auto may_empty = [](const Reading* reading) {
    return std::ranges::any_of(reading->uses(), [](const Use& use) {
      return use.removes() || use.kind == Use::Kind::kReturn || use.kind == Use::Kind::kDoubt;
    });
  };
  // If no code was seen to make the collection or to add to it, some code was not seen.
  const std::vector<const Reading*> readings = survey.readings();
  return !holder.approach.empty() && !holder.has_inner_collections && keeps_all(graph, holder) &&
         survey.is_complete() && survey.has_unloaded_code() &&
         std::ranges::none_of(readings, may_empty) &&
         std::ranges::any_of(readings, &Reading::creates) &&
         std::ranges::any_of(readings, &Reading::adds);
}

bool lasts(const Values& values, const Holder& holder) {
  const auto is_fixed = [&](const Step& step) { return is_never_rewritten(values, step); };
  return holder.starts_firmly && !holder.approach.empty() && !holder.is_in_collection &&
         std::all_of(holder.approach.begin(), holder.approach.end() - 1, is_fixed) &&
         std::ranges::all_of(holder.beyond, is_fixed);
}

}  // namespace leakloop::limits
