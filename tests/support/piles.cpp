#include "tests/support/piles.h"

#include <algorithm>

#include "tests/support/fake_jvm.h"

namespace leakloop::test::piles {

FakePile::Step steadily(int rate, int from) {
  return [=](FakeJvm& jvm, int64_t /*held*/) { return jvm.iteration >= from ? rate : 0; };
}

FakePile::Step now_and_then(int burst, int period, int phase) {
  return [=](FakeJvm& jvm, int64_t /*held*/) {
    return (jvm.iteration + phase) % period == 0 ? burst : 0;
  };
}

FakePile::Step at_random(int rate, int period) {
  return [=](FakeJvm& jvm, int64_t /*held*/) {
    int kept = 0;
    for (int request = 0; request < rate; ++request) kept += jvm.draw(period) == 0 ? 1 : 0;
    return kept;
  };
}

FakePile::Step up_to(int64_t size, int rate) {
  return [=](FakeJvm& /*jvm*/, int64_t held) { return std::min<int64_t>(rate, size - held); };
}

FakePile::Step flushed_every(int iterations, int rate) {
  return [=](FakeJvm& jvm, int64_t held) { return jvm.iteration % iterations == 0 ? -held : rate; };
}

FakePile::Step keys_at_random(int keys, int rate) {
  return [=](FakeJvm& jvm, int64_t held) {
    int64_t added = 0;
    for (int request = 0; request < rate; ++request)
      added += jvm.draw(keys) >= held + added ? 1 : 0;
    return added;
  };
}

FakePile::Step wandering_up_to(int size) {
  return [=](FakeJvm& jvm, int64_t held) {
    return std::clamp<int64_t>(held + jvm.draw(5) - 2, 0, size) - held;
  };
}

FakePile::Step warming_up(int entries) {
  return [=](FakeJvm& jvm, int64_t held) {
    return held < entries && jvm.draw(jvm.iteration + 1) < 3 ? 1 + jvm.draw(3) : 0;
  };
}

}  // namespace leakloop::test::piles
