#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

namespace leakloop::trend {

// How much there is of one named thing: a class, a type of loader, a memory pool.
struct Amount {
  uint32_t name = 0;
  int64_t count = 0;
  int64_t bytes = 0;
};

// One moment of a series.
struct Snapshot {
  std::string label;
  std::optional<double> time;   // Seconds, on any clock that all snapshots share.
  std::vector<Amount> amounts;  // A name may occur twice, and then adds up.
};

// Snapshots of one kind, which share their names.
class Readings {
 public:
  uint32_t id_of(std::string name);
  // "[B" and "byte[]" are one name, and so are the numbered lambdas of one class.
  uint32_t id_of_class(std::string_view spelling);
  const std::vector<std::string>& names() const { return names_; }

  std::vector<Snapshot> snapshots;

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  boost::unordered_flat_map<std::string, uint32_t, Hash, std::equal_to<>> ids_;
  std::vector<std::string> names_;
};

// By time if every snapshot has one, and otherwise naturally by label.
void put_in_order(std::vector<Snapshot>& snapshots);

}  // namespace leakloop::trend
