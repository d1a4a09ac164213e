#include "reports/lives_chart.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analyzers/model/finding.h"
#include "reports/axis.h"
#include "reports/wording.h"
#include "support/text.h"

namespace leakloop::reports {
namespace {

// Of several pins on one loader, the one whose fate comes first here gives the colour.
enum class Fate : uint8_t { kGrowing, kBounded, kExpiring, kPinned, kSoft, kStays, kWent };

struct FateWords {
  const char* style;
  const char* meaning;
};

constexpr std::array kFateWords{
    FateWords{"growing", "held by a pin that grows"},
    FateWords{"bounded", "held by a pin with a bound"},
    FateWords{"expiring", "held until time frees it"},
    FateWords{"pinned", "held by a pin that the verdict leaves out"},
    FateWords{"soft", "held only softly"},
    FateWords{"stays", "still there, with no pin seen"},
    FateWords{"went", "went, with no pin seen"},
};

const FateWords& words_for(Fate fate) { return kFateWords.at(static_cast<size_t>(fate)); }

Fate fate_under(const Pin* pin) {
  if (pin == nullptr || !pin->state) return Fate::kPinned;
  if (*pin->state == PinState::kGrowing) return Fate::kGrowing;
  return *pin->state == PinState::kBounded ? Fate::kBounded : Fate::kExpiring;
}

struct Bar {
  const LifeSpan* span = nullptr;
  Fate fate = Fate::kWent;
  std::string holder;  // Empty if no pin is known.
};

Bar bar_of(const LifeSpan& span, const RunResult& run) {
  Bar bar{&span, span.end ? Fate::kWent : Fate::kStays};
  if (span.is_softly_held) bar.fate = Fate::kSoft;
  for (const std::string& fingerprint : span.pins) {
    const Pin* pin = find_pin(run, fingerprint);
    if (fate_under(pin) >= bar.fate) continue;
    bar.fate = fate_under(pin);
    if (pin == nullptr) continue;
    const Pin* speaker = find_pin(run, finding_of(*pin));
    bar.holder = title_of(speaker == nullptr ? *pin : *speaker);
  }
  return bar;
}

std::string describe(const Bar& bar) {
  const LifeSpan& span = *bar.span;
  return fmt::format("{} of iteration {}, {}: {}{}", simple_name_of(span.life.type),
                     span.life.generation,
                     span.end ? fmt::format("gone after iteration {}", *span.end) : "never gone",
                     words_for(bar.fate).meaning, bar.holder.empty() ? "" : ", " + bar.holder);
}

// One group for each type, the one with the gravest fate first.
std::vector<std::vector<Bar>> groups_of(const LifeSpans& lives, const RunResult& run) {
  std::map<std::string_view, std::vector<Bar>> by_type;
  for (const LifeSpan& span : lives.selection) by_type[span.life.type].push_back(bar_of(span, run));
  std::vector<std::vector<Bar>> groups;
  groups.reserve(by_type.size());
  for (auto& [type, bars] : by_type) groups.push_back(std::move(bars));
  std::ranges::stable_sort(groups, {}, [](const std::vector<Bar>& bars) {
    return std::pair(std::ranges::min_element(bars, {}, &Bar::fate)->fate, -std::ssize(bars));
  });
  return groups;
}

Views legend_of(const std::vector<std::vector<Bar>>& groups) {
  constexpr size_t kMostHolders = 2;
  std::map<Fate, std::set<std::string>> holders;
  for (const std::vector<Bar>& bars : groups) {
    for (const Bar& bar : bars) holders[bar.fate].insert(bar.holder);
  }
  Views legend;
  for (auto& [fate, names] : holders) {
    names.erase("");
    std::string text = words_for(fate).meaning;
    if (names.size() > kMostHolders) text += fmt::format(" ({} findings)", names.size());
    if (!names.empty() && names.size() <= kMostHolders)
      text += fmt::format(": {}", fmt::join(names, "; "));
    legend.emplace_back(Fields{{"style", words_for(fate).style}, {"label", shown(text)}});
  }
  return legend;
}

}  // namespace

View view_of_lives(const TargetResult& target, const RunResult& run) {
  constexpr double kLabelPixels = 20;
  constexpr double kBarsPixels = 260;  // That all bars share, if that leaves each a pixel.
  const LifeSpans& lives = target.lives;
  if (lives.selection.empty() || target.samples.empty()) return false;
  const int last = target.samples.back().iteration;
  const double right = last + std::max(0.5, (last - target.first_iteration) / 100.0);
  const Axis x = Axis::horizontal(target.first_iteration, right);
  const double pitch =
      std::clamp(kBarsPixels / static_cast<double>(lives.selection.size()), 1.0, 9.0);

  const std::vector<std::vector<Bar>> groups = groups_of(lives, run);
  Views labels;
  Views bars;
  double top = 0;
  const auto pixels = [](double value) { return fmt::format("{:.1f}", value); };
  for (const std::vector<Bar>& group : groups) {
    top += kLabelPixels;
    labels.emplace_back(Fields{{"y", pixels(top - 5)},
                               {"text", shown(simple_name_of(group.front().span->life.type))}});
    for (const Bar& bar : group) {
      constexpr double kLeastPercent = 0.8;  // So that a life within one iteration can be seen.
      const double start = x.percent(bar.span->life.generation);
      const std::optional<int> last = bar.span->end;
      const double end = last ? x.percent(*last) : 100;
      bars.emplace_back(
          Fields{{"style", words_for(bar.fate).style},
                 {"x", fmt::format("{:.2f}", start)},
                 {"width", fmt::format("{:.2f}", std::max(end - start, kLeastPercent))},
                 {"y", pixels(top)},
                 {"text", shown(describe(bar))}});
      top += pitch;
    }
  }
  Fields fields = fields_of(timeline_of(target, run.warmup), x);
  const bool is_selection = lives.total > std::ssize(lives.selection);
  fields.insert({{"height", pixels(top + 4)},
                 {"bar_height", pixels(pitch > 3 ? pitch - 1 : pitch)},
                 {"labels", labels},
                 {"bars", bars},
                 {"legend", legend_of(groups)},
                 {"selection", is_selection ? View(fmt::format("{} of {}", lives.selection.size(),
                                                               with_separators(lives.total)))
                                            : View(false)}});
  return fields;
}

}  // namespace leakloop::reports
