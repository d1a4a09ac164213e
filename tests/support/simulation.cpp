#include "tests/support/simulation.h"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reports/reason_wording.h"
#include "tests/support/holders.h"

namespace leakloop::test {
namespace {

using namespace holders;

class Situation {
 public:
  explicit Situation(unsigned seed) : text_(fmt::format("seed {}:", seed)) {
    std::seed_seq sequence{seed};
    jvm_.random.seed(sequence);
    constexpr std::array kPaces{0.02, 0.3, 2.0, 20.0};
    jvm_.seconds_an_iteration = kPaces.at(static_cast<size_t>(jvm_.draw(kPaces.size())));
    jvm_.closes_loaders = jvm_.draw(2) == 0;
    jvm_.keeps_current = jvm_.draw(4) > 0;
    jvm_.has_loader_log = jvm_.draw(5) > 0;
    jvm_.early_collections = jvm_.draw(2) == 0 ? 0 : 0.1;
    text_ += fmt::format(" {} s, closed {}, keeps {}, log {}, early {};", jvm_.seconds_an_iteration,
                         jvm_.closes_loaders, jvm_.keeps_current, jvm_.has_loader_log,
                         jvm_.early_collections);
    leaks_ = jvm_.draw(2) == 0;
    if (leaks_) add_leak();
    for (int count = jvm_.draw(3) + (leaks_ ? 0 : 1); count > 0; --count) add_healthy_holder();
    // A leak that has not struck between the warm-up and the last iterations has not happened yet.
    jvm_.adjust_sample = [this](const Sample& sample) {
      if (!leaks_) return;
      const size_t held = jvm_.holders.front().loaders.size();
      if (sample.iteration == 3) held_after_warmup_ = held;
      if (sample.iteration == 27) has_struck_ = held > held_after_warmup_;
    };
  }
  Situation(const Situation&) = delete;
  Situation& operator=(const Situation&) = delete;

  void run(Tally& tally) {
    const verdict::Judgement judgement = jvm_.run();
    if (leaks_ && !has_struck_) return;
    const std::string story = fmt::format("{} dumps at {}: {}", text_, fmt::join(jvm_.dumps, " "),
                                          reports::reason_of(judgement));
    ++(leaks_ ? tally.leaking : tally.healthy);
    if (judgement.verdict == Verdict::kInconclusive) {
      ++(leaks_ ? tally.leaking_inconclusive : tally.healthy_inconclusive);
    } else if (judgement.verdict == Verdict::kPass) {
      if (leaks_) tally.leaks_passed.push_back(story);
    } else if (!leaks_) {
      tally.healthy_convicted.push_back(story);
    } else if (blamed_fields(judgement) != "leak") {
      tally.wrongly_blamed.push_back(story + " It blames " + blamed_fields(judgement));
    }
  }

 private:
  int between(int least, int most) { return least + jvm_.draw(most - least + 1); }
  bool is_cheap() const { return jvm_.seconds_an_iteration < 1; }

  void add(Holder holder, const std::string& details) {
    text_ += fmt::format(" {} {};", holder.field, details);
    if (holder.field != "leak") holder.field += std::to_string(jvm_.holders.size());
    jvm_.holders.push_back(std::move(holder));
  }

  void add_leak() {
    const int period = between(2, 12);
    const int phase = jvm_.draw(25);
    const int start = between(4, 27);
    const int spacing = between(10, 25);
    switch (jvm_.draw(6)) {
      case 0:
        return add(leak_of_one_in(1), "of all");
      case 1:
        return add(leak_of_one_in(period, phase), fmt::format("of one in {}", period));
      case 2:
        return add(random_leak_of_one_in(period), fmt::format("of a random one in {}", period));
      case 3:
        return add(leak_from(start, 1 + phase % 4),
                   fmt::format("of one in {} from {}", 1 + phase % 4, start));
      case 4:
        return add(leak_in_bursts(between(2, 6), spacing, phase),
                   fmt::format("in bursts {} apart", spacing));
      default:
        return add(lossy_leak(), "that loses some");
    }
  }

  void add_healthy_holder() {
    // More closed loaders than max_held are a leak by definition. Open ones may have any bound
    // that the run has the time to reach.
    const int size = between(2, is_cheap() && !jvm_.closes_loaders ? 100 : 20);
    const int small = between(2, 20);
    const int seconds = between(2, 60);
    const int variant = jvm_.draw(6);
    const std::string sized = std::to_string(size);
    switch (jvm_.draw(12)) {
      case 0:
        return add(last_few(size), sized);
      case 1:
        return add(last_few(small / 2, 2), fmt::format("{} of one in 2", small / 2));
      case 2:
        return add(first_few(size), sized);
      case 3:
        return add(cache_flushed_at(size), sized);
      case 4:
        return add(pinned_once(between(1, 30)), "");
      case 5:
        return add(variant < 4 ? time_to_live(seconds) : lazy_time_to_live(seconds),
                   std::to_string(seconds));
      case 6:
        return add(soft_cache(), "");
      case 7:
        return add(slots(size, variant < 2), fmt::format("{}, in turn {}", size, variant < 2));
      case 8:
        return add(concurrent_requests(1 + variant), std::to_string(1 + variant));
      case 9:
        return add(expiring_start_up_loaders(jvm_, 100), "100");
      default:
        return add(wandering_pool(small, static_cast<Eviction>(variant % 3)),
                   fmt::format("{}, eviction {}", small, variant % 3));
    }
  }

  FakeJvm jvm_;
  std::string text_;
  bool leaks_ = false;
  bool has_struck_ = false;
  size_t held_after_warmup_ = 0;
};

}  // namespace

std::string Tally::summary() const {
  return fmt::format(
      "{} healthy: {} convicted, {} inconclusive. {} leaking: {} passed, {} inconclusive, {} "
      "blamed on a healthy pin.",
      healthy, healthy_convicted.size(), healthy_inconclusive, leaking, leaks_passed.size(),
      leaking_inconclusive, wrongly_blamed.size());
}

Tally simulate(unsigned first_seed, int runs) {
  Tally tally;
  for (unsigned seed = first_seed; tally.healthy + tally.leaking < runs; ++seed)
    Situation(seed).run(tally);
  return tally;
}

}  // namespace leakloop::test
