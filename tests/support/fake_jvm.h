#pragma once

#include <climits>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "analyzers/verdict/verdict.h"
#include "harness/loop/loop.h"
#include "tests/support/fake_pile.h"

namespace leakloop::test {

struct FakeLoader {
  std::string address;
  double born = 0;
  bool closed = false;
};

// A loader lives as long as something has one of these.
using LoaderRef = std::shared_ptr<FakeLoader>;

class FakeJvm;

// A field of the fake host. Its step runs in each iteration, after the reload.
struct Holder {
  enum class Strength : uint8_t { kStrong, kSoft, kUnseen };

  std::string field;
  std::function<void(FakeJvm&, std::deque<LoaderRef>&)> step;
  Strength strength = Strength::kStrong;
  double time_to_live = 0;  // Zero for none.
  std::deque<LoaderRef> loaders;
  Limit limit;  // What a dump reads of it.

  Holder stating(Limit stated) const {
    Holder holder = *this;
    holder.limit = std::move(stated);
    return holder;
  }
};

// A plugin host with a clock, which makes a loader in each iteration and drops the one before.
// Its holders decide which loaders stay, and its piles which plain objects do.
class FakeJvm : public Target, public Workload, public LoopListener {
 public:
  static constexpr const char* kType = "PluginLoader";
  static constexpr int64_t kLoaderBytes = 1000;

  std::vector<Holder> holders;
  std::vector<FakePile> piles;
  bool closes_loaders = false;
  bool keeps_current = true;  // Or it drops each plugin at the end of its own iteration.
  int reloads_every = 1;
  bool has_loader_log = true;    // As from JDK 11 on.
  double early_collections = 0;  // The share of reloads that reuse the addresses of garbage.
  double seconds_an_iteration = 2;
  Caps caps;
  int64_t other_heap = 0;  // Beside that of the loaders, which counts only under a cap on the heap.
  std::function<void(Sample&)> adjust_sample = [](Sample&) {};
  std::set<int> failing_commands;
  int dies_at = -1;
  bool dies_of_metaspace = false;
  bool leaves_dump = false;
  bool can_dump = true;
  LoopSettings settings;
  std::minstd_rand random{1};  // NOLINT(bugprone-random-generator-seed): runs must repeat.

  int iteration = 0;
  double clock = 0;
  double longest_idle = 0;  // Between two iterations.
  int recounts = 0;
  std::vector<int> dumps;  // Their iterations.
  int first_finding = -1;  // The iteration after which a dump first showed one.
  LoaderRef plugin;        // Null in an iteration without a reload.
  std::shared_ptr<verdict::Evidence> evidence;

  // Makes it a service, which allocates and makes no loader.
  void serve() { reloads_every = INT_MAX; }

  // Goes on from `evidence`, if there is any.
  verdict::Judgement run();

  // A loader beside the plugin's, of the same type and family.
  LoaderRef make_loader();

  // From zero to one less than `limit`.
  int draw(int limit) { return static_cast<int>(random() / 16 % static_cast<unsigned>(limit)); }

 private:
  struct Listed {
    std::string address;
    std::weak_ptr<FakeLoader> loader;
  };

  void collect();
  int64_t heap_used() const;
  std::vector<ListedLoader> table() const;
  Family examine_loaders(const Lives& lives) const;

  std::optional<Reading> sample(int at, int baseline) override;
  Census recount() override;
  Census dump(int at) override;
  bool dump_post_mortem(int at) override;
  DumpFindings examine(const verdict::Evidence& known) override;
  void keep_dump(int at) override { dumps.push_back(at); }
  std::optional<FailureRecord> diagnose(const std::string& log_tail) override;
  void describe(verdict::Evidence& known) override { known.caps = caps; }

  void iterate(int next) override;
  double seconds() const override { return clock; }
  void pause(double seconds) override { clock += std::max(0.0, seconds); }
  void sampled(const Sample& /*sample*/) override {}
  void followed(const Turnover& /*turnover*/) override {}
  void examined(const verdict::Evidence& known) override;
  void announce(const std::string& /*status*/) override {}

  LoaderRef current_;
  std::vector<Listed> listed_;  // The oldest first.
  std::vector<ListedLoader> logged_;
  std::vector<std::string> free_addresses_;
  int next_address_ = 0;
  double last_iterated_ = 0;
};

// Sorted, and each once.
std::string note_kinds(const verdict::Judgement& judgement);
std::string blamed_fields(const verdict::Judgement& judgement);

}  // namespace leakloop::test
