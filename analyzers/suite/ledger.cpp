#include "analyzers/suite/ledger.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace leakloop::suite {
namespace {

// A histogram gives a lambda's class a number, and a dump's culprit has none.
size_t hash_of_class(std::string_view name) {
  return std::hash<std::string_view>()(name.substr(0, name.find("$$Lambda"))) +
         (name.find("$$Lambda") == std::string_view::npos ? 0 : 1);
}

}  // namespace

void Ledger::add_sample(const TestSample& sample, std::span<const Instances> histogram,
                        int64_t newest_thread) {
  Counts now;
  for (const auto& [name, count] : histogram) now[hash_of_class(name)] += count;
  Entry entry{
      sample, {}, std::max(newest_thread, entries_.empty() ? 0 : entries_.back().newest_thread)};
  for (const auto& [name, count] : now) {
    const int64_t gained = count - instances_[name];
    if (gained > 0 && !entries_.empty()) entry.instances_gained[name] = gained;
  }
  entries_.push_back(std::move(entry));
  instances_ = std::move(now);
}

void Ledger::add_dump(std::span<const Tally> tallies) {
  const int iteration = static_cast<int>(entries_.size()) - 1;
  for (const Tally& tally : tallies) routes_.try_emplace(tally.route);
  for (auto& [route, history] : routes_) {
    const Tally now = tally_of(route, tallies);
    const Tally before = std::exchange(history.latest, now);
    history.lost += std::max<int64_t>(0, before.entries - now.entries);
    if (!accumulates(before, now)) continue;
    history.gains.push_back({last_dumped_ + 1, iteration, now.entries - before.entries,
                             now.holders <= std::max<int64_t>(1, before.holders)});
  }
  last_dumped_ = iteration;
}

std::vector<std::string> Ledger::finished_classes() const {
  std::vector<std::string> classes;
  for (const Entry& entry : entries_)
    std::ranges::copy(entry.sample.tests, std::back_inserter(classes));
  return classes;
}

// A leak may lose a few entries, as when most tests forget to unsubscribe and some do not.
int64_t Ledger::gain_of(int64_t route) const {
  const auto history = routes_.find(route);
  if (history == routes_.end()) return 0;
  int64_t gained = 0;
  for (const Gain& gain : history->second.gains) gained += gain.entries;
  return 10 * history->second.lost > gained ? 0 : gained;
}

bool Ledger::may_have_steps(int64_t route, int steps) const {
  int64_t most = 0;
  for (const Gain& gain : routes_.at(route).gains)
    most +=
        gain.is_in_same_holders ? std::min<int64_t>(gain.entries, gain.last - gain.first + 1) : 1;
  return most >= steps;
}

std::vector<int> Ledger::iterations_with_tests(const Gain& gain) const {
  std::vector<int> iterations;
  for (int iteration = gain.first; iteration <= gain.last; ++iteration) {
    if (!entries_[static_cast<size_t>(iteration)].sample.tests.empty())
      iterations.push_back(iteration);
  }
  return iterations;
}

// If the route took about all new instances of a class, it grew when their number did. Otherwise
// the result is empty.
std::map<int, int64_t> Ledger::split_by_instances(const Gain& gain,
                                                  std::string_view culprit) const {
  std::map<int, int64_t> parts;
  int64_t all = 0;
  for (const int iteration : iterations_with_tests(gain)) {
    const Counts& gained = entries_[static_cast<size_t>(iteration)].instances_gained;
    if (const auto count = gained.find(hash_of_class(culprit)); count != gained.end())
      all += parts[iteration] = count->second;
  }
  const bool matches = 10 * std::abs(all - gain.entries) <= gain.entries;
  return matches && gain.is_in_same_holders ? parts : std::map<int, int64_t>();
}

// The iterations that added much, if the route explains most of what they all added.
std::vector<int> Ledger::explained_by_bytes(const Gain& gain, double bytes) const {
  constexpr double kMostOfAll = 1.5;
  const auto added_in = [&](int iteration) {
    return std::max<int64_t>(0, entries_[static_cast<size_t>(iteration)].sample.added_bytes);
  };
  std::vector<int> iterations = iterations_with_tests(gain);
  int64_t all = 0;
  int64_t most = 0;
  for (const int iteration : iterations) {
    all += added_in(iteration);
    most = std::max(most, added_in(iteration));
  }
  if (all == 0 || static_cast<double>(all) > kMostOfAll * bytes) return {};
  std::erase_if(iterations, [&](int iteration) { return 4 * added_in(iteration) < most; });
  return iterations;
}

void Ledger::name_tests(int iteration, bool is_sure, SuiteGrowth& growth) const {
  const std::vector<std::string>& tests = entries_.at(static_cast<size_t>(iteration)).sample.tests;
  std::ranges::copy(
      tests,
      std::back_inserter(is_sure && tests.size() == 1 ? growth.tests : growth.possible_tests));
}

// Bytes may name classes, but are too rough to prove more than one step between two dumps.
SuiteGrowth Ledger::growth_of(int64_t route, std::string_view culprit, double bytes_each) const {
  SuiteGrowth growth;
  std::vector<int64_t> steps;
  for (const Gain& gain : routes_.at(route).gains) {
    const std::vector<int> all = iterations_with_tests(gain);
    const std::map<int, int64_t> parts = split_by_instances(gain, culprit);
    for (const auto& [iteration, entries] : parts) {
      steps.push_back(entries);
      name_tests(iteration, true, growth);
    }
    if (!parts.empty() || all.empty()) continue;
    steps.push_back(gain.entries);
    const std::vector<int> sure =
        all.size() == 1 ? all
                        : explained_by_bytes(gain, bytes_each * static_cast<double>(gain.entries));
    for (const int iteration : sure.empty() ? all : sure)
      name_tests(iteration, !sure.empty(), growth);
  }
  std::ranges::sort(steps, std::greater());
  growth.steps = static_cast<int>(steps.size());
  if (steps.size() > 2)
    growth.step_bytes = std::llround(bytes_each * static_cast<double>(steps[2]));
  return growth;
}

SuiteGrowth Ledger::growth_in(const std::set<int>& iterations) const {
  SuiteGrowth growth;
  for (const int iteration : iterations) {
    if (std::cmp_greater_equal(iteration, entries_.size()) ||
        entries_[static_cast<size_t>(iteration)].sample.tests.empty())
      continue;
    ++growth.steps;
    name_tests(iteration, true, growth);
  }
  return growth;
}

int Ledger::iteration_that_started(int64_t thread_id) const {
  return static_cast<int>(std::ranges::lower_bound(entries_, thread_id, {}, &Entry::newest_thread) -
                          entries_.begin());
}

}  // namespace leakloop::suite
