#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "analyzers/model/dump_findings.h"

namespace leakloop::test {

class FakeJvm;

// A field of the fake host that holds plain objects.
struct FakePile {
  // Gives the entries that an iteration adds, or as a negative number those that it takes out.
  using Step = std::function<int64_t(FakeJvm&, int64_t held)>;

  std::string field;
  Step step;
  Limit limit;  // What a dump reads of it.
  int64_t bytes_each = 100;
  double time_to_live = 0;  // Zero for none.

  int64_t held = 0;
  int64_t most_held = 0;
  std::deque<std::pair<double, int64_t>> additions;  // With their times, if they expire.

  void iterate(FakeJvm& jvm);
  void expire(double now);

  // The bytes by which it has passed its peak since the last call.
  int64_t take_gain();
};

ObjectFindings examine_piles(std::span<const FakePile> piles,
                             std::span<const DumpFindings> earlier);

}  // namespace leakloop::test
