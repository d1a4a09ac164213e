#include "analyzers/verdict/object_facts.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "analyzers/verdict/thresholds.h"

namespace leakloop::verdict {
namespace {

using Dumps = std::span<const DumpFindings* const>;

constexpr double kOneInTwo = 0.5;

// The dump that is nearest to the middle of those up to `last`. It is not the first one, if there
// is a choice.
size_t middle_of(Dumps dumps, size_t last) {
  const double middle = (1.0 * dumps.front()->iteration + dumps[last]->iteration) / 2;
  size_t best = 0;
  for (size_t index = 1; index < last && dumps[index]->iteration < dumps[last]->iteration;
       ++index) {
    if (best == 0 ||
        std::abs(dumps[index]->iteration - middle) < std::abs(dumps[best]->iteration - middle))
      best = index;
  }
  return best;
}

// One route over all dumps.
class History {
 public:
  History(int64_t route, Dumps dumps) : dumps_(dumps) {
    Tally before;
    for (const DumpFindings* dump : dumps) {
      const Tally now = dump->objects ? tally_of(route, dump->objects->tallies) : Tally();
      // A loss always counts, but a gain only if it is the route's own.
      const int64_t change = now.entries - before.entries;
      const bool counts = change < 0 || accumulates(before, now);
      gained_.push_back(gained_.empty() ? 0 : gained_.back() + (counts ? change : 0));
      held_.push_back(static_cast<int>(std::clamp<int64_t>(now.entries, 0, kLargestCount)));
      before = now;
    }
  }

  void describe_dumps(PinFacts& facts, PinFacts::Gains& gains) const {
    size_t start = 0;  // Of the time for which it has only gained.
    for (size_t index = 0; index < dumps_.size(); ++index) {
      const DumpFindings& dump = *dumps_[index];
      const size_t before = std::max<size_t>(index, 1) - 1;
      const int released = std::max(0, held_[before] - held_[index]);
      const bool follows_pause = dump.paused_seconds > dumps_[before]->paused_seconds;
      if (follows_pause && released > held_[index])
        facts.freed_after = dump.seconds - dumps_[start]->seconds;
      if (released > 0)
        gains.most_before_release = std::max(gains.most_before_release, held_[before]);
      if (released > 0 || gained_[index] == gained_[start]) start = index;
      facts.dumps.push_back({.iteration = dump.iteration,
                             .held = held_[index],
                             .released = released,
                             .oldest_seconds = dump.seconds - dumps_[start]->seconds,
                             .follows_pause = follows_pause});
      const PinFacts::Gain gain = gain_between(before, index);
      if (gain.entries <= 0) continue;
      facts.generations.count += static_cast<int>(std::min<int64_t>(gain.entries, gain.iterations));
      facts.generations.newest = dump.iteration;
    }
    facts.generations.oldest = dumps_[start]->iteration;
    // Entries cannot be dated, so new ones hide any that expire after a pause. A pause therefore
    // ages them only if little looping has followed it.
    size_t late = dumps_.size() - 1;
    while (late > start && dumps_.back()->iteration - dumps_[late]->iteration < kLongestStretch / 2)
      --late;
    facts.generations.oldest_seconds =
        facts.last().oldest_seconds -
        (dumps_[late]->paused_seconds - dumps_[start]->paused_seconds);
    facts.generations.looped_seconds =
        facts.last().oldest_seconds - dumps_.back()->paused_seconds + dumps_[start]->paused_seconds;
  }

  // A release would make the earlier gains look slow, so they start after the last one that leaves
  // two spans of a like length to compare.
  PinFacts::Gains gains() const {
    size_t start = 0;
    for (size_t index = 1; index + 2 < dumps_.size(); ++index) {
      if (held_[index] >= held_[index - 1]) continue;
      const size_t middle = index + halves_of(dumps_.subspan(index)).newer;
      const auto [shorter, longer] =
          std::minmax({gain_between(index, middle).iterations,
                       gain_between(middle, dumps_.size() - 1).iterations});
      if (longer <= 4 * shorter) start = index;
    }
    const auto [older, newer] = halves_of(dumps_.subspan(start));
    // A trickle can be even over three dumps by chance, so all of its dumps are asked.
    const bool is_trickle = gain_between(start + older, dumps_.size() - 1).rate() <= kOneInTwo;
    return {.newer = gain_between(start + newer, dumps_.size() - 1),
            .older = gain_between(start + older, start + newer),
            .earlier = gain_between(start, start + newer),
            .is_even = is_even_from(is_trickle ? 0 : start + older)};
  }

 private:
  PinFacts::Gain gain_between(size_t first, size_t last) const {
    return {gained_[last] - gained_[first], dumps_[last]->iteration - dumps_[first]->iteration};
  }

  // A few entries may be on their way as a dump is taken. A gain that comes only in some iterations
  // is off by up to one, depending on when the dumps fall.
  bool is_even_from(size_t first) const {
    constexpr double kShareUnderWay = 0.001;
    const PinFacts::Gain all = gain_between(first, dumps_.size() - 1);
    const double leeway =
        all.rate() <= kOneInTwo ? 1 : kShareUnderWay * static_cast<double>(all.entries);
    for (size_t index = first + 1; index < dumps_.size(); ++index) {
      const PinFacts::Gain part = gain_between(first, index);
      if (std::abs(static_cast<double>(part.entries) - all.rate() * part.iterations) >= leeway)
        return false;
    }
    return true;
  }

  Dumps dumps_;
  std::vector<int> held_;
  std::vector<int64_t> gained_;  // Since the first dump.
};

// A holder may have had other entries before, so the weight of a new one is best told from two
// dumps. A buffer that has not doubled between them weighs the same in both.
Cost<double> cost_of_entries(double entries, const Pile& first, const Pile& last) {
  const auto part = [&](int64_t Cost<int64_t>::* measure) {
    const int64_t more = last.cost.*measure - first.cost.*measure;
    const bool is_from_two =
        last.count > first.count && (more > 0 || last.unit != Pile::Unit::kBytes);
    return entries *
           static_cast<double>(is_from_two ? std::max<int64_t>(more, 0) : last.cost.*measure) /
           static_cast<double>(std::max<int64_t>(1, last.count - (is_from_two ? first.count : 0)));
  };
  return {part(&Cost<int64_t>::heap_bytes), part(&Cost<int64_t>::direct_bytes),
          part(&Cost<int64_t>::threads), part(&Cost<int64_t>::descriptors)};
}

void add_room(const Evidence& evidence, const Pile& first, Pile& pile, PinFacts& facts) {
  const double bytes_each = cost_of_entries(1, first, pile).heap_bytes;
  if (evidence.caps.heap == 0 || evidence.samples.empty() || bytes_each <= 0) return;
  const auto free = static_cast<double>(evidence.caps.heap -
                                        evidence.samples.from(facts.last().iteration).heap_used);
  const double room = std::clamp<double>(free / bytes_each, 0, 1e15);
  // What a leak beside it has taken is not held against a cache.
  const auto free_at_first = static_cast<double>(
      evidence.caps.heap - evidence.samples.from(facts.dumps.front().iteration).heap_used);
  const double room_alone =
      free_at_first / bytes_each - (facts.last().held - facts.dumps.front().held);
  facts.room =
      static_cast<int64_t>(facts.limit.is_stated() ? std::clamp(room_alone, room, 1e15) : room);
  if (pile.per_iteration > 0 && room / pile.per_iteration < kLargestCount)
    pile.fills_heap_at = facts.last().iteration + static_cast<int>(room / pile.per_iteration);
}

}  // namespace

std::vector<const DumpFindings*> dumps_of_objects(const Evidence& evidence) {
  std::vector<const DumpFindings*> dumps;
  for (const DumpFindings& dump : evidence.dumps) {
    if (dump.objects) dumps.push_back(&dump);
  }
  return dumps;
}

Halves halves_of(Dumps dumps) {
  const size_t newer = middle_of(dumps, dumps.size() - 1);
  return {middle_of(dumps, newer), newer};
}

std::vector<ObjectPin> object_pins_of(const Evidence& evidence) {
  struct Seen {
    Pile first;
    Pile last;
    const Pin* pin = nullptr;
  };
  std::map<int64_t, Seen> by_route;
  for (const DumpFindings& dump : evidence.dumps) {
    for (const Pin& pin : dump.objects ? std::span(dump.objects->pins) : std::span<const Pin>()) {
      if (!pin.pile) continue;
      Seen& seen = by_route.try_emplace(pin.pile->route, Seen{*pin.pile}).first->second;
      seen.last = *pin.pile;
      seen.pin = &pin;
    }
  }
  const std::vector<const DumpFindings*> dumps = dumps_of_objects(evidence);
  std::vector<ObjectPin> pins;
  for (auto& [route, seen] : by_route) {
    const History history(route, dumps);
    PinFacts facts{.first_iteration = evidence.origin,
                   .warmup_end = evidence.lives.warmup_end(),
                   .seconds_per_iteration = evidence.seconds_per_iteration(),
                   .limit = seen.pin->limit,
                   .shortage = evidence.shortage,
                   .ran_out_of_memory = evidence.ran_out_of_memory()};
    PinFacts::Gains& gains = facts.gains.emplace(history.gains());
    history.describe_dumps(facts, gains);
    Pile& pile = seen.last;
    pile.per_iteration = std::max(0.0, gains.newer.rate());
    pile.cost_per_iteration = cost_of_entries(pile.per_iteration, seen.first, pile);
    const PinFacts::Gain all{gains.total(), gains.earlier.iterations + gains.newer.iterations};
    gains.cost_per_iteration =
        cost_of_entries(std::max(pile.per_iteration, all.rate()), seen.first, pile);
    gains.loop_builds = evidence.loop_builds();
    add_room(evidence, seen.first, pile, facts);
    pins.push_back({*seen.pin, std::move(facts)});
    pins.back().pin.pile = pile;
  }
  return pins;
}

}  // namespace leakloop::verdict
