#pragma once

// Ways in which a field of the fake host can hold plain objects. `rate` is what each iteration
// brings.

#include "tests/support/fake_pile.h"

namespace leakloop::test::piles {

FakePile::Step steadily(int rate, int from = 0);
FakePile::Step now_and_then(int burst, int period, int phase = 0);

// Each of `rate` requests is kept with a chance of one in `period`.
FakePile::Step at_random(int rate, int period);

FakePile::Step up_to(int64_t size, int rate);
FakePile::Step flushed_every(int iterations, int rate);
FakePile::Step keys_at_random(int keys, int rate);
FakePile::Step wandering_up_to(int size);

// As a framework's tables do: ever more seldom, and only a few in all.
FakePile::Step warming_up(int entries);

}  // namespace leakloop::test::piles
