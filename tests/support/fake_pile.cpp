#include "tests/support/fake_pile.h"

#include <algorithm>

#include "tests/support/fake_jvm.h"

namespace leakloop::test {

void FakePile::iterate(FakeJvm& jvm) {
  const int64_t change = step(jvm, held);
  held += change;
  if (time_to_live > 0) additions.emplace_back(jvm.clock, change);
}

void FakePile::expire(double now) {
  for (; !additions.empty() && now > additions.front().first + time_to_live; additions.pop_front())
    held -= additions.front().second;
}

int64_t FakePile::take_gain() {
  const int64_t gain = std::max<int64_t>(0, held - most_held);
  most_held += gain;
  return gain * bytes_each;
}

ObjectFindings examine_piles(std::span<const FakePile> piles,
                             std::span<const DumpFindings> earlier) {
  ObjectFindings findings;
  for (const FakePile& pile : piles) {
    const Tally tally{std::ssize(findings.tallies), pile.held, 1, pile.held};
    const int64_t bytes = pile.held * pile.bytes_each;
    findings.tallies.push_back(tally);
    findings.live_bytes += bytes;
    if (earlier.empty() || !earlier.back().objects ||
        !accumulates(tally_of(tally.route, earlier.back().objects->tallies), tally))
      continue;
    Pin& pin = findings.pins.emplace_back(
        Pin{.suspect = pile.field,
            .fingerprint = "v2:" + pile.field,
            .limit = pile.limit,
            .pile = Pile{.route = tally.route, .count = pile.held, .cost = {bytes}}});
    pin.limit.size = pile.held;
  }
  return findings;
}

}  // namespace leakloop::test
