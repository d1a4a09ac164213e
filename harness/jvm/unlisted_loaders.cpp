#include "harness/jvm/unlisted_loaders.h"

#include <algorithm>

#include <fmt/format.h>

#include "analyzers/heap/names.h"
#include "analyzers/model/loader_types.h"
#include "support/regex.h"
#include "support/text.h"

namespace leakloop {
namespace {

constexpr std::string_view kClosableLoader = "java.net.URLClassLoader";

// Far more than a leak needs to show, and few enough to follow one by one.
constexpr int64_t kMostFollowed = 100'000;

}  // namespace

// The superclasses come first.
void UnlistedLoaders::learn_types(std::string_view hierarchy) {
  static const RE2 kRow(R"(\|--([^/\s]+)/)", RE2::Latin1);
  const size_t start = hierarchy.find(fmt::format("|--{}/", kClosableLoader));
  if (start == std::string_view::npos) return;
  re2::StringPiece rest = as_piece(hierarchy.substr(start));
  for (std::string name; RE2::FindAndConsume(&rest, kRow, &name);) types_.insert(name);
}

// JDK 8 does not print the hierarchy, so there the name must tell.
bool UnlistedLoaders::is_loader_type(std::string_view name) const {
  if (!types_.empty()) return types_.contains(name);
  return name == kClosableLoader ||
         (name.ends_with("Loader") && !name.starts_with('[') && !heap::has_jdk_name(name));
}

bool UnlistedLoaders::meets_new_class(std::span<const HistogramRow> histogram) {
  boost::unordered_flat_set<size_t> names;
  bool has_new = false;
  for (const HistogramRow& row : histogram) {
    if (row.name.starts_with('[') || contains(row.name, "/")) continue;
    const size_t hash = std::hash<std::string_view>()(row.name);
    names.insert(hash);
    has_new = has_new || !met_.contains(hash);
  }
  met_ = std::move(names);
  return has_new;
}

void UnlistedLoaders::count(std::span<const HistogramRow> histogram, const LoaderTable& table) {
  std::map<std::string, int64_t> instances;
  for (const auto& [type, serials] : serials_) instances[type] = 0;
  for (const HistogramRow& row : histogram) {
    if (is_loader_type(row.name) && can_leak(row.name))
      instances[std::string(row.name)] += row.instances;
  }
  for (const auto& [type, count] : instances) {
    const int64_t unlisted =
        std::clamp<int64_t>(count - loaders_of(table.counts, type), 0, kMostFollowed);
    std::deque<int64_t>& serials = serials_[type];
    while (std::ssize(serials) > unlisted) serials.pop_front();
    while (std::ssize(serials) < unlisted) serials.push_back(next_serial_++);
  }
}

void UnlistedLoaders::add_to(LoaderTable& table) const {
  for (const auto& [type, serials] : serials_) {
    for (const int64_t serial : serials) {
      table.loaders.push_back({fmt::format("{}{}", kUnlistedAddress, serial), type});
      ++table.counts[type].loaders;
    }
  }
}

}  // namespace leakloop
