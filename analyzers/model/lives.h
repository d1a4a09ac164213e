#pragma once

// Follows each loader of a JVM from the iteration that made it to the one after which it was gone.

#include <climits>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace leakloop {

// What the address of a loader starts with that the JVM does not list, and that was only counted.
constexpr std::string_view kUnlistedAddress = "unlisted-";

// One loader, as the JVM lists it.
struct ListedLoader {
  std::string address;  // Of HotSpot's data on it. A later loader may get the same one.
  std::string type;
  int64_t classes = 0;
};

// What the JVM says of its loaders at one moment.
struct Census {
  std::vector<ListedLoader> logged;       // Made since the census before. JDK 8 has no such log.
  std::vector<ListedLoader> uncollected;  // Listed before the collection, so garbage is among them.
  std::vector<ListedLoader> alive;
};

struct Life {
  int64_t id = 0;
  std::string address;
  std::string type;
  int generation = 0;  // The iteration that made it.
  double born = 0;     // The second of the run in which it was first seen.
  int64_t classes = 0;
};

// The lives that began and ended between two censuses. A short life is in both lists.
struct Turnover {
  std::string target;
  int pid = 0;
  int iteration = 0;
  double seconds = 0;
  bool in_pause = false;  // No command ran in between, so only time can have freed a loader.
  std::vector<Life> born;
  std::vector<Life> gone;
  bool is_first = false;  // Its loaders were found, and may have been made at any time.

  // Whether it is worth a line in a journal.
  bool is_news() const { return is_first || !born.empty() || !gone.empty(); }
  int64_t loaders_made() const { return is_first ? 0 : std::ssize(born); }
};

// What is remembered of the loaders of one type. It does not grow with the run.
struct TypeHistory {
  int generations = 0;         // The iterations that made a loader of this type.
  int judged_generations = 0;  // Those after the warm-up.
  int newest_generation = 0;
  int64_t judged_classes = 0;  // That its loaders defined after the warm-up.
  int longest_life = 0;        // The most iterations that a judged loader, now gone, outlived.
  int shortest_life = INT_MAX;
  int longer_lives = 0;  // The loaders that outlived more iterations than the shortest before them.
  bool lost_first_generation = false;  // A loader of the first census has gone.
  std::deque<Life> recently_gone;
};

class Lives {
 public:
  explicit Lives(int warmup_end = 0) : warmup_end_(warmup_end) {}

  // Fills in the lives of `moment`, which names the iteration and the time.
  Turnover follow(const Census& census, Turnover moment);

  // Takes what `follow` returned in an earlier process.
  void replay(const Turnover& turnover);

  bool has_begun() const { return first_iteration_.has_value(); }

  // Nobody knows the age of the loaders of the first census. They have this generation.
  int first_iteration() const { return first_iteration_.value_or(0); }

  // Only later generations are judged for growth.
  int warmup_end() const { return warmup_end_; }

  const std::map<std::string, Life>& alive() const { return alive_; }  // By address.
  const std::map<std::string, TypeHistory>& types() const { return types_; }

  // Whether a later loader that looks like this one has gone already. That marks a first
  // generation which stays, where a loader that the host keeps for good has no such successor.
  bool outlives_successor(const Life& life) const;

  // Whether a loader is no longer in use: it is closed, or the run made it and has replaced it.
  // `newest_of_family` is the newest generation among the loaders that loaded the same thing.
  bool is_old(const Life& life, bool is_closed, int newest_of_family) const;

  // When a loader of this type and generation went during a pause, if one did.
  std::optional<double> released_at(const std::string& type, int generation) const;

 private:
  void remember(const Turnover& turnover);

  int warmup_end_;
  std::optional<int> first_iteration_;
  int64_t next_id_ = 1;
  std::map<std::string, Life> alive_;
  std::map<std::string, TypeHistory> types_;
  std::map<std::pair<std::string, int>, double> releases_;
};

}  // namespace leakloop
