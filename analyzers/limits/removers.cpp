#include "analyzers/limits/removers.h"

#include <algorithm>
#include <tuple>

#include "analyzers/limits/known_holders.h"
#include "support/regex.h"

namespace leakloop::limits {

std::string likeliest_remover(const Holder& holder, const Survey& survey) {
  static const RE2 kUndoes(
      "^(?:un|de(?:reg|tach|lete|stroy)|remove|close|dispose|release|evict|invalidate|cancel)");
  const auto empties = [&](const Use& use) {
    return use.removes() || (use.kind == Use::Kind::kEmptyEntry && holder.has_inner_collections);
  };
  std::vector<std::tuple<bool, bool, bool, bool, std::string>> candidates;
  for (const Reading* reading : survey.readings()) {
    if (std::ranges::none_of(reading->uses(), empties)) continue;
    const auto [file, method] = reading->walk().start;
    const bool is_hidden = method->modifiers.is_private() || method->modifiers.is_synthetic() ||
                           reading->is_initializer();
    candidates.emplace_back(is_hidden, reading->adds(), !partial_match(method->name, kUndoes),
                            !reading->has(Use::Kind::kRemove),
                            with_dots(file->name).append(".").append(method->name));
  }
  return candidates.empty() ? "" : std::get<std::string>(std::ranges::min(candidates));
}

bool is_never_emptied(const Values& values, const Holder& holder, const Survey& survey) {
  const auto may_empty = [](const Reading* reading) {
    return std::ranges::any_of(reading->uses(), [](const Use& use) {
      return use.removes() || use.kind == Use::Kind::kReturn || use.kind == Use::Kind::kDoubt;
    });
  };
  const auto lasts = [&](const Step& step) { return is_never_rewritten(values, step); };
  const heap::Graph& graph = values.code().graph();
  // If no code was seen to make the collection or to add to it, some code was not seen.
  const std::vector<const Reading*> readings = survey.readings();
  return holder.starts_firmly && !holder.approach.empty() && !holder.is_in_collection &&
         !holder.has_inner_collections && keeps_all(graph, holder) && survey.is_complete() &&
         std::ranges::none_of(readings, may_empty) &&
         std::ranges::any_of(readings, &Reading::creates) &&
         std::ranges::any_of(readings, &Reading::adds) &&
         std::all_of(holder.approach.begin(), holder.approach.end() - 1, lasts) &&
         std::ranges::all_of(holder.beyond, lasts);
}

}  // namespace leakloop::limits
