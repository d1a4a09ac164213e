#include "tests/support/holders.h"

#include <utility>

namespace leakloop::test::holders {
namespace {

using Loaders = std::deque<LoaderRef>;

int size_of(const Loaders& loaders) { return static_cast<int>(loaders.size()); }

void keep_plugin(FakeJvm& jvm, Loaders& loaders) { loaders.push_back(jvm.plugin); }

}  // namespace

Holder leak(std::function<bool(FakeJvm&)> when) {
  return {"leak", [when = std::move(when)](FakeJvm& jvm, Loaders& loaders) {
            if (when(jvm)) keep_plugin(jvm, loaders);
          }};
}

Holder leak_of_one_in(int period, int phase) {
  return leak([=](FakeJvm& jvm) { return (jvm.iteration + phase) % period == 0; });
}

Holder random_leak_of_one_in(int period) {
  return leak([=](FakeJvm& jvm) { return jvm.draw(period) == 0; });
}

Holder leak_from(int start, int period) {
  return leak([=](FakeJvm& jvm) {
    return jvm.iteration >= start && (jvm.iteration - start) % period == 0;
  });
}

Holder leak_in_bursts(int length, int period, int phase) {
  return leak([=](FakeJvm& jvm) { return (jvm.iteration + phase) % period < length; });
}

Holder lossy_leak() {
  return {"leak", [](FakeJvm& jvm, Loaders& loaders) {
            keep_plugin(jvm, loaders);
            if (jvm.draw(10) == 0) loaders.erase(loaders.begin() + jvm.draw(size_of(loaders)));
          }};
}

Holder last_few(int size, int takes_one_in) {
  return {"last_few", [=](FakeJvm& jvm, Loaders& loaders) {
            if (jvm.draw(takes_one_in) == 0) keep_plugin(jvm, loaders);
            if (size_of(loaders) > size) loaders.pop_front();
          }};
}

Holder first_few(int size) {
  return {"first_few", [=](FakeJvm& jvm, Loaders& loaders) {
            if (size_of(loaders) < size) keep_plugin(jvm, loaders);
          }};
}

Holder cache_flushed_at(int size) {
  return {"flushed_cache", [=](FakeJvm& jvm, Loaders& loaders) {
            if (size_of(loaders) == size) loaders.clear();
            keep_plugin(jvm, loaders);
          }};
}

Holder pinned_once(int iteration) {
  return {"pinned_once", [=](FakeJvm& jvm, Loaders& loaders) {
            if (jvm.iteration == iteration) keep_plugin(jvm, loaders);
          }};
}

Holder time_to_live(double seconds) {
  return {.field = "time_to_live", .step = keep_plugin, .time_to_live = seconds};
}

Holder lazy_time_to_live(double seconds) {
  return {"lazy_time_to_live", [=](FakeJvm& jvm, Loaders& loaders) {
            keep_plugin(jvm, loaders);
            while (loaders.front()->born + seconds < jvm.clock) loaders.pop_front();
          }};
}

Holder soft_cache() { return {"soft_cache", keep_plugin, Holder::Strength::kSoft}; }

Holder slots(int count, bool in_turn) {
  return {"slots", [=](FakeJvm& jvm, Loaders& loaders) {
            loaders.resize(static_cast<size_t>(count));
            loaders[static_cast<size_t>(in_turn ? jvm.iteration % count : jvm.draw(count))] =
                jvm.plugin;
          }};
}

Holder first_of_each_tenant(int count) {
  return {"tenants", [=](FakeJvm& jvm, Loaders& loaders) {
            if (jvm.draw(count) >= size_of(loaders)) keep_plugin(jvm, loaders);
          }};
}

Holder slowly_renewed(int size) {
  return {"renewed", [=](FakeJvm& jvm, Loaders& loaders) {
            if (size_of(loaders) < size) {
              keep_plugin(jvm, loaders);
            } else if (jvm.draw(10) == 0) {
              loaders[static_cast<size_t>(jvm.draw(size))] = jvm.plugin;
            }
          }};
}

Holder wandering_pool(int most, Eviction eviction) {
  return {"pool", [=](FakeJvm& jvm, Loaders& loaders) {
            for (int steps = 1 + jvm.draw(2); steps > 0; --steps) {
              if (jvm.draw(2) == 0) {
                if (size_of(loaders) < most) loaders.push_back(jvm.make_loader());
              } else if (!loaders.empty()) {
                const int last = size_of(loaders) - 1;
                const int any = eviction == Eviction::kAny ? jvm.draw(last + 1) : 0;
                loaders.erase(loaders.begin() + (eviction == Eviction::kNewest ? last : any));
              }
            }
          }};
}

Holder concurrent_requests(int most) {
  return {"requests", [=](FakeJvm& jvm, Loaders& loaders) {
            std::erase_if(loaders, [&](const LoaderRef&) { return jvm.draw(4) > 0; });
            for (int count = jvm.draw(most + 1); count > 0; --count)
              loaders.push_back(jvm.make_loader());
          }};
}

Holder expiring_start_up_loaders(FakeJvm& jvm, int count) {
  Holder holder{"start_up", [](FakeJvm& /*jvm*/, Loaders& loaders) {
                  if (!loaders.empty()) loaders.pop_front();
                }};
  while (size_of(holder.loaders) < count) holder.loaders.push_back(jvm.make_loader());
  return holder;
}

}  // namespace leakloop::test::holders
