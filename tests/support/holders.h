#pragma once

// The ways in which a fake host holds loaders. The fields of those that leak are named "leak".

#include <functional>

#include "tests/support/fake_jvm.h"

namespace leakloop::test::holders {

// Keeps the plugin for good in each iteration that `when` picks.
Holder leak(std::function<bool(FakeJvm&)> when);
Holder leak_of_one_in(int period, int phase = 0);
Holder random_leak_of_one_in(int period);
Holder leak_from(int start, int period = 1);
Holder leak_in_bursts(int length, int period, int phase);

// Keeps every plugin, but loses a random one in one iteration of ten.
Holder lossy_leak();

// What a dump may read of a holder.
inline Limit at_most(int entries) { return {.kind = Limit::Kind::kSize, .entries = entries}; }
inline Limit for_seconds(double seconds) {
  return {.kind = Limit::Kind::kTime, .seconds = seconds};
}
inline const Limit kNeverEmptied{.kind = Limit::Kind::kNeverEmptied};
inline const Limit kKeyed{.kind = Limit::Kind::kKeyed};
inline const Limit kUnreadSize{.kind = Limit::Kind::kSize};
inline const Limit kUnreadTime{.kind = Limit::Kind::kTime};

Holder last_few(int size, int takes_one_in = 1);
Holder first_few(int size);
Holder cache_flushed_at(int size);
Holder pinned_once(int iteration);
Holder time_to_live(double seconds);
Holder lazy_time_to_live(double seconds);  // It expires loaders only when it is used.
Holder soft_cache();

// The last plugin of each tenant, or on each thread of a pool.
Holder slots(int count, bool in_turn);

// The first plugin of each tenant, where tenants come at random.
Holder first_of_each_tenant(int count);

// Takes the first few, and then replaces a random one in one iteration of ten.
Holder slowly_renewed(int size);

// These make loaders of their own.
enum class Eviction : uint8_t { kOldest, kNewest, kAny };
Holder wandering_pool(int most, Eviction eviction);
Holder concurrent_requests(int most);
Holder expiring_start_up_loaders(FakeJvm& jvm, int count);

}  // namespace leakloop::test::holders
