#include "tests/support/simulation.h"

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reports/reason_wording.h"
#include "tests/support/holders.h"
#include "tests/support/piles.h"

namespace leakloop::test {
namespace {

using namespace holders;

// One situation in so many has a tight heap, and as many have a duration.
constexpr int kOneInHardship = 20;

// One written limit in so many has a number that cannot be read.
constexpr int kOneInUnread = 20;

class Situation {
 public:
  Situation(LeakKind kind, unsigned seed) : kind_(kind), text_(fmt::format("seed {}:", seed)) {
    std::seed_seq sequence{seed};
    jvm_.random.seed(sequence);
    constexpr std::array kPaces{0.02, 0.3, 2.0, 20.0, 180.0};
    jvm_.seconds_an_iteration = kPaces.at(static_cast<size_t>(jvm_.draw(kPaces.size())));
    jvm_.closes_loaders = jvm_.draw(2) == 0;
    jvm_.keeps_current = jvm_.draw(4) > 0;
    jvm_.has_loader_log = jvm_.draw(5) > 0;
    jvm_.early_collections = jvm_.draw(2) == 0 ? 0 : 0.1;
    text_ += fmt::format(" {} s, closed {}, keeps {}, log {}, early {};", jvm_.seconds_an_iteration,
                         jvm_.closes_loaders, jvm_.keeps_current, jvm_.has_loader_log,
                         jvm_.early_collections);
    leaks_ = jvm_.draw(2) == 0;
    kind == LeakKind::kLoaders ? add_holders() : add_piles();
    const int hardship = jvm_.draw(kOneInHardship);
    if (hardship == 0) tighten_heap();
    if (hardship == 1) limit_duration();
    jvm_.adjust_sample = [this](const Sample& /*sample*/) {
      if (!leaks_) return;
      leaked_by_iteration_.push_back(kind_ == LeakKind::kLoaders
                                         ? std::ssize(jvm_.holders.front().loaders)
                                         : jvm_.piles.front().held);
    };
  }
  Situation(const Situation&) = delete;
  Situation& operator=(const Situation&) = delete;

  void run(Score& score) {
    const verdict::Judgement judgement = jvm_.run();
    if (leaks_ && !has_struck()) return;
    const std::string story = fmt::format("{} dumps at {}: {}", text_, fmt::join(jvm_.dumps, " "),
                                          reports::reason_of(judgement));
    ++(leaks_ ? score.leaking : score.healthy);
    score.iterations += jvm_.iteration;
    Score::Share& share = score.by_hardship[hardship_];
    ++share.runs;
    if (judgement.verdict == Verdict::kInconclusive) {
      ++(leaks_ ? score.leaking_inconclusive : score.healthy_inconclusive);
      ++share.inconclusive;
      score.inconclusive.push_back(story);
    } else if (judgement.verdict == Verdict::kFailed) {
      score.targets_lost.push_back(story);
    } else if (judgement.verdict == Verdict::kPass) {
      if (leaks_) score.leaks_passed.push_back(story);
    } else if (!leaks_) {
      score.healthy_convicted.push_back(story);
    } else if (blamed_fields(judgement) != "leak") {
      score.wrongly_blamed.push_back(story + " It blames " + blamed_fields(judgement));
    }
  }

 private:
  int between(int least, int most) { return least + jvm_.draw(most - least + 1); }

  // Each order of magnitude is as likely as the next.
  int spread_between(int least, int most) {
    return static_cast<int>(
        std::lround(least * std::pow(1.0 * most / least, jvm_.draw(1001) / 1000.0)));
  }

  // A leak that has not struck between the warm-up and the last iterations has not happened yet. A
  // run that ends before that could be must still not pass.
  bool has_struck() const {
    const size_t last = std::min<size_t>(leaked_by_iteration_.size() - 1, 30);
    return last < 7 ||
           leaked_by_iteration_[last - 3] >
               leaked_by_iteration_[kind_ == LeakKind::kLoaders ? 3
                                                                : std::min<size_t>(8, last - 4)];
  }

  // `peak` is the most loaders that a healthy holder will have.
  void add(Holder holder, const std::string& details, double peak = 0) {
    text_ += fmt::format(" {} {}, read as {};", holder.field, details, name_of(holder.limit.kind));
    if (holder.limit.is_stated() && !holder.limit.entries && !holder.limit.seconds)
      hardship_ = "an unread limit";
    if (holder.field != "leak") holder.field += std::to_string(jvm_.holders.size());
    jvm_.holders.push_back(std::move(holder));
    healthy_peak_ += static_cast<int64_t>(peak);
  }

  void add_holders() {
    if (leaks_) add_leak();
    for (int count = jvm_.draw(3) + (leaks_ ? 0 : 1); count > 0; --count)
      jvm_.draw(3) == 0 ? add_holder_with_limit() : add_silent_holder();
  }

  void add_leak() {
    const int period = between(2, 12);
    const int phase = jvm_.draw(25);
    const int start = between(4, 27);
    const int spacing = between(10, 25);
    const std::array limits{Limit(), Limit{Limit::Kind::kEmptiedElsewhere}, kKeyed, kNeverEmptied};
    const Limit& limit = limits.at(static_cast<size_t>(jvm_.draw(limits.size())));
    switch (jvm_.draw(6)) {
      case 0:
        return add(leak_of_one_in(1).stating(limit), "of all");
      case 1:
        return add(leak_of_one_in(period, phase).stating(limit),
                   fmt::format("of one in {}", period));
      case 2:
        return add(random_leak_of_one_in(period).stating(limit),
                   fmt::format("of a random one in {}", period));
      case 3:
        return add(leak_from(start, 1 + phase % 4).stating(limit),
                   fmt::format("of one in {} from {}", 1 + phase % 4, start));
      case 4:
        return add(leak_in_bursts(between(2, 6), spacing, phase).stating(limit),
                   fmt::format("in bursts {} apart", spacing));
      default:
        return add(lossy_leak(), "that loses some");
    }
  }

  // More closed loaders than max_held are a leak by definition, unless time frees them.
  void add_holder_with_limit() {
    const int size = spread_between(2, jvm_.closes_loaders ? 25 : 10'000);
    const int seconds = spread_between(2, 3600);
    const bool is_read = jvm_.draw(kOneInUnread) > 0;
    const Limit by_size = is_read ? at_most(size) : kUnreadSize;
    const Limit by_time = is_read ? for_seconds(seconds) : kUnreadTime;
    const double by_then = 1 + seconds / jvm_.seconds_an_iteration;
    const std::string sized = std::to_string(size);
    switch (jvm_.draw(6)) {
      case 0:
        return add(last_few(size).stating(by_size), sized, size);
      case 1:
        return add(first_few(size).stating(by_size), sized, size);
      case 2:
        return add(cache_flushed_at(size).stating(by_size), sized, size);
      case 3:
        return add(slots(size, size % 2 == 0).stating(by_size), sized, size);
      case 4:
        return add(time_to_live(seconds).stating(by_time), std::to_string(seconds), by_then);
      default:
        return add(lazy_time_to_live(seconds).stating(by_time), std::to_string(seconds), by_then);
    }
  }

  // A holder whose limit is not found may have any bound that the run has the time to reach.
  void add_silent_holder() {
    const int size = between(2, jvm_.seconds_an_iteration < 1 && !jvm_.closes_loaders ? 100 : 20);
    const int small = between(2, 20);
    const int seconds = between(2, 60);
    const int variant = jvm_.draw(6);
    const std::string sized = std::to_string(size);
    switch (jvm_.draw(14)) {
      case 0:
        return add(last_few(size), sized, size);
      case 1:
        return add(last_few(small / 2, 2), fmt::format("{} of one in 2", small / 2), small);
      case 2:
        return add(first_few(size), sized, size);
      case 3:
        return add(cache_flushed_at(size), sized, size);
      case 4:
        return add(pinned_once(between(1, 30)).stating(variant < 3 ? kNeverEmptied : Limit()), "",
                   1);
      case 5:
        return add(variant < 4 ? time_to_live(seconds) : lazy_time_to_live(seconds),
                   std::to_string(seconds), 1 + seconds / jvm_.seconds_an_iteration);
      case 6:
        return add(soft_cache(), "");
      case 7:
        return add(slots(size, variant < 2).stating(variant % 2 == 0 ? kKeyed : Limit()),
                   fmt::format("{}, in turn {}", size, variant < 2), size);
      case 8:
        return add(concurrent_requests(1 + variant), std::to_string(1 + variant),
                   3 * (1 + variant));
      case 9:
        return add(expiring_start_up_loaders(jvm_, 100), "100", 100);
      case 10:
        return add(first_of_each_tenant(small).stating(variant < 3 ? kKeyed : Limit()),
                   std::to_string(small), small);
      case 11:
        return add(slowly_renewed(size), sized, size);
      default:
        return add(wandering_pool(small, static_cast<Eviction>(variant % 3)),
                   fmt::format("{}, eviction {}", small, variant % 3), small);
    }
  }

  // Three of four loops are services. In the others, a leak has at least 2 MiB an iteration.
  void add_piles() {
    if (jvm_.draw(4) > 0) jvm_.serve();
    text_ += jvm_.reloads_every > 1 ? " a service;" : " a host;";
    if (leaks_) add_leak_of_objects();
    for (int count = jvm_.draw(3) + (leaks_ ? 0 : 1); count > 0; --count) add_healthy_pile();
  }

  // `peak` is the most entries that a healthy pile will have.
  void add(FakePile pile, const std::string& details, double peak) {
    text_ += fmt::format(" {} {}, read as {};", pile.field, details, name_of(pile.limit.kind));
    if (pile.limit.is_stated() && !pile.limit.entries && !pile.limit.seconds)
      hardship_ = "an unread limit";
    healthy_peak_ += static_cast<int64_t>(peak) * pile.bytes_each / FakeJvm::kLoaderBytes + 1;
    if (pile.field != "leak") pile.field += std::to_string(jvm_.piles.size());
    jvm_.piles.push_back(std::move(pile));
  }

  void add_leak_of_objects() {
    const int rate = spread_between(1, 1000);
    const int period = between(2, 9);
    const int start = between(4, 27);
    const std::array limits{Limit(), Limit{Limit::Kind::kEmptiedElsewhere}, kKeyed, kNeverEmptied};
    Limit limit = limits.at(static_cast<size_t>(jvm_.draw(limits.size())));
    // Of those that are emptied elsewhere, half are lists, and all lose only what a caller names.
    if (limit.kind == Limit::Kind::kEmptiedElsewhere) limit.may_have_fixed_keys = jvm_.draw(2) == 0;
    if (limit.kind == Limit::Kind::kNeverEmptied) limit.may_have_fixed_keys = false;
    limit.may_be_flushed = limit.kind == Limit::Kind::kUnknown;
    const auto add_with = [&](FakePile::Step step, double mean, const std::string& details) {
      const int64_t bytes_each = jvm_.reloads_every > 1 ? 100 : std::llround((4 << 20) / mean);
      bytes_an_iteration_ = std::max<int64_t>(std::llround(mean * static_cast<double>(bytes_each)),
                                              bytes_each * rate / 3);
      add({"leak", std::move(step), limit, bytes_each}, fmt::format("of {} {}", rate, details), 0);
    };
    switch (jvm_.draw(4)) {
      case 0:
        return add_with(piles::steadily(rate), rate, "each time");
      case 1:
        return add_with(piles::now_and_then(rate, period, start), 1.0 * rate / period,
                        fmt::format("in one of {}", period));
      case 2:
        return add_with(piles::at_random(rate, period), 1.0 * rate / period,
                        fmt::format("with a chance of one in {}", period));
      default:
        return add_with(piles::steadily(rate, start), rate, fmt::format("from {}", start));
    }
  }

  // A pile whose limit is not found may have any bound that the run has the time to reach.
  void add_healthy_pile() {
    const int rate = spread_between(1, 1000);
    const int size = spread_between(2, 1'000'000);
    const int seconds = spread_between(2, 3600);
    const int reach = between(2, jvm_.seconds_an_iteration < 1 ? 200 : 20);
    const int short_time = between(2, 60);
    const bool is_read = jvm_.draw(kOneInUnread) > 0;
    const auto details = [&](int bound) { return fmt::format("{} by {}", bound, rate); };
    const auto within = [&](int time) { return rate * (1 + time / jvm_.seconds_an_iteration); };
    switch (jvm_.draw(8)) {
      case 0:
        return add({"cache", piles::up_to(size, rate), is_read ? at_most(size) : kUnreadSize},
                   details(size), size);
      case 1:
        return add({"expiring", piles::steadily(rate), is_read ? for_seconds(seconds) : kUnreadTime,
                    100, 1.0 * seconds},
                   details(seconds), within(seconds));
      case 2:
        return add({"silent cache", piles::up_to(int64_t{reach} * rate, rate)},
                   details(reach * rate), reach * rate);
      case 3:
        return add({"silently expiring", piles::steadily(rate), {}, 100, 1.0 * short_time},
                   details(short_time), within(short_time));
      case 4:
        return add({"batch",
                    piles::flushed_every(reach, rate),
                    {.kind = Limit::Kind::kEmptiedElsewhere, .may_have_fixed_keys = false}},
                   details(reach), reach * rate);
      case 5: {
        const int keys = rate * spread_between(2, jvm_.seconds_an_iteration < 1 ? 500 : 100);
        return add({"table", piles::keys_at_random(keys, rate), kKeyed}, details(keys), keys);
      }
      case 6:
        return add({"pool", piles::wandering_up_to(reach)}, std::to_string(reach), reach);
      default:
        return add({"bookkeeping", piles::warming_up(reach), kKeyed}, std::to_string(reach), reach);
    }
  }

  // The heap has room for the healthy holders, and for a few iterations of a leak. It is up to 90%
  // full at the start.
  void tighten_heap() {
    const int64_t room =
        healthy_peak_ + spread_between(15, 1000) *
                            std::max<int64_t>(1, bytes_an_iteration_ / FakeJvm::kLoaderBytes);
    const int full_percent = jvm_.draw(91);
    jvm_.other_heap = FakeJvm::kLoaderBytes * room * full_percent / (100 - full_percent);
    jvm_.caps.heap = jvm_.other_heap + FakeJvm::kLoaderBytes * room;
    hardship_ = "a tight heap";
    text_ += fmt::format(" a heap that is {}% full, with room for {};", full_percent, room);
  }

  // It is at least a minute, and the time for 10 to 300 iterations. Half of these runs have no
  // other limit.
  void limit_duration() {
    verdict::Policy& policy = jvm_.settings.policy;
    const double duration = std::max<double>(spread_between(60, 300),
                                             spread_between(10, 300) * jvm_.seconds_an_iteration);
    policy.duration = duration;
    if (jvm_.draw(2) == 0 && duration < 1000 * jvm_.seconds_an_iteration)
      policy.iterations = INT_MAX;
    hardship_ = "a duration";
    text_ += fmt::format(" a duration of {} s and {} iterations;", duration, policy.iterations);
  }

  LeakKind kind_;
  FakeJvm jvm_;
  std::string text_;
  std::string hardship_ = "no hardship";
  bool leaks_ = false;
  int64_t healthy_peak_ = 0;        // In the bytes of a loader.
  int64_t bytes_an_iteration_ = 0;  // Of a leak of plain objects.
  std::vector<int64_t> leaked_by_iteration_;
};

}  // namespace

std::string Score::summary() const {
  std::string text = fmt::format(
      "{} healthy: {} convicted, {} inconclusive. {} leaking: {} passed, {} inconclusive, {} "
      "blamed on a healthy pin. {} targets lost. {} iterations a run.",
      healthy, healthy_convicted.size(), healthy_inconclusive, leaking, leaks_passed.size(),
      leaking_inconclusive, wrongly_blamed.size(), targets_lost.size(),
      iterations / (healthy + leaking));
  for (const auto& [hardship, share] : by_hardship)
    text += fmt::format(" With {}, {} of {} are inconclusive.", hardship, share.inconclusive,
                        share.runs);
  return text;
}

Score simulate(LeakKind kind, unsigned first_seed, int runs) {
  Score score;
  for (unsigned seed = first_seed; score.healthy + score.leaking < runs; ++seed)
    Situation(kind, seed).run(score);
  return score;
}

}  // namespace leakloop::test
