#pragma once

// Remembers what each test class added, so that growth can be traced to classes. A dump is too dear
// to follow each one. So dumps tell which holders gained, and the samples between them tell when.

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "analyzers/model/pile.h"
#include "analyzers/model/suite.h"

namespace leakloop::suite {

class Ledger {
 public:
  struct Instances {
    std::string_view class_name;
    int64_t count = 0;
  };

  // `newest_thread` is the highest id of a live thread.
  void add_sample(const TestSample& sample, std::span<const Instances> histogram,
                  int64_t newest_thread);

  // Of a dump that was taken after the latest sample.
  void add_dump(std::span<const Tally> tallies);

  // In the order in which they ended.
  std::vector<std::string> finished_classes() const;

  // The entries that a route gained in holders that it had. It is zero if the route has shrunk.
  int64_t gain_of(int64_t route) const;

  // Whether the route's gains can have come after so many classes, whatever its entries are.
  bool may_have_steps(int64_t route, int steps) const;

  // `culprit` is the class of most of its entries.
  SuiteGrowth growth_of(int64_t route, std::string_view culprit, double bytes_each) const;

  // Of something that is known to have gained in just these iterations.
  SuiteGrowth growth_in(const std::set<int>& iterations) const;

  // Zero for a thread that was there before the tests.
  int iteration_that_started(int64_t thread_id) const;
  int64_t newest_thread_before_tests() const { return entries_.front().newest_thread; }

 private:
  using Counts = boost::unordered_flat_map<size_t, int64_t>;  // By a hash of a class's name.

  struct Entry {
    TestSample sample;
    Counts instances_gained;
    int64_t newest_thread = 0;
  };

  // What a route gained from one dump to the next.
  struct Gain {
    int first = 0;  // The iterations in between.
    int last = 0;
    int64_t entries = 0;
    bool is_in_same_holders = false;
  };

  struct History {
    Tally latest;
    std::vector<Gain> gains;
    int64_t lost = 0;
  };

  std::vector<int> iterations_with_tests(const Gain& gain) const;
  std::map<int, int64_t> split_by_instances(const Gain& gain, std::string_view culprit) const;
  std::vector<int> explained_by_bytes(const Gain& gain, double bytes) const;
  void name_tests(int iteration, bool is_sure, SuiteGrowth& growth) const;

  std::vector<Entry> entries_;  // By iteration.
  Counts instances_;
  boost::unordered_flat_map<int64_t, History> routes_;
  int last_dumped_ = 0;
};

}  // namespace leakloop::suite
