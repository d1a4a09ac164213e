#include "analyzers/model/life_spans.h"

#include <algorithm>
#include <utility>

namespace leakloop {

void LifeSpanPicker::Selection::add(LifeSpan span) {
  constexpr size_t kMostKept = 256;
  if (offered++ % stride != 0) return;
  kept.push_back(std::move(span));
  if (kept.size() <= kMostKept) return;
  for (size_t index = 1; 2 * index < kept.size(); ++index) kept[index] = std::move(kept[2 * index]);
  kept.resize((kept.size() + 1) / 2);
  stride *= 2;
}

void LifeSpanPicker::add(const DumpFindings& dump) {
  std::map<int64_t, LifeSpan> latest;
  for (const Family& family : dump.families) {
    for (const HeldLoader& loader : family.softly_held) latest[loader.life].is_softly_held = true;
    for (const Holding& holding : family.holdings) {
      for (const HeldLoader& loader : holding.loaders)
        latest[loader.life].pins.push_back(holding.pin.fingerprint);
    }
  }
  latest.merge(held_);
  held_ = std::move(latest);
}

void LifeSpanPicker::add(const Turnover& turnover) {
  if (!first_iteration_) first_iteration_ = turnover.iteration;
  for (const Life& life : turnover.born) alive_[life.id] = life;
  for (const Life& life : turnover.gone) {
    alive_.erase(life.id);
    pick(life, turnover.iteration);
  }
}

void LifeSpanPicker::pick(const Life& life, std::optional<int> end) {
  const auto held = held_.find(life.id);
  LifeSpan span = held == held_.end() ? LifeSpan() : held->second;
  span.life = life;
  span.end = end;
  if (held != held_.end()) {
    of_held_.add(std::move(span));
  } else if (end) {
    of_gone_.add(std::move(span));
  } else if (life.generation > first_iteration_) {  // The host's own loaders are beside the point.
    of_staying_.add(std::move(span));
  }
}

LifeSpans LifeSpanPicker::finish() {
  for (const auto& [id, life] : std::exchange(alive_, {})) pick(life, std::nullopt);
  LifeSpans spans;
  for (Selection* each : {&of_held_, &of_staying_, &of_gone_}) {
    spans.total += each->offered;
    std::ranges::move(each->kept, std::back_inserter(spans.selection));
  }
  std::ranges::sort(spans.selection, {}, [](const LifeSpan& span) { return span.life.id; });
  return spans;
}

}  // namespace leakloop
