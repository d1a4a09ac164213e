#include "analyzers/classes/class_path.h"

#include <algorithm>

#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/split.hpp>
#include <event2/http.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analyzers/classes/class_file.h"
#include "support/error.h"
#include "support/regex.h"
#include "support/text.h"

namespace leakloop::classes {
namespace {

// Of all the jars that are unpacked from other archives, together.
constexpr size_t kMostUnpackedBytes = size_t{512} << 20;
constexpr size_t kMostNesting = 4;

bool names_archive(std::string_view entry) {
  return entry.ends_with(".jar") || entry.ends_with(".war") || entry.ends_with(".zip");
}

std::string percent_decoded(const std::string& text) {
  const std::unique_ptr<char, decltype(&std::free)> decoded(
      evhttp_uridecode(text.c_str(), /*decode_plus=*/0, nullptr), std::free);
  return decoded.get();
}

}  // namespace

Location location_of(std::string_view url_path) {
  static const RE2 kSchemes("^(?:(?:jar|war|nested|file):)*(?://(?:localhost)?(/))?");
  static const RE2 kSeparator(R"(!/|\*/|/!/?)");
  std::string path(url_path);
  RE2::Replace(&path, kSchemes, "\\1");
  RE2::GlobalReplace(&path, kSeparator, "\n");
  Location parts;
  boost::algorithm::split(parts, path, [](char c) { return c == '\n'; });
  std::erase(parts, "");
  for (std::string& part : parts) part = percent_decoded(part);
  return parts;
}

// A moved file that has the name of the dump's stands in for it, with all that is nested in it.
std::vector<Location> ClassPath::places_to_try(std::span<const Location> locations) const {
  std::vector<Location> places;
  for (const fs::path& moved : moved_) {
    for (Location location : locations) {
      if (location.empty()) continue;
      const fs::path name = fs::path(location.front()).filename();
      std::error_code unreadable;
      location.front() = moved.filename() == name ? moved : moved / name;
      if (fs::is_regular_file(location.front(), unreadable)) places.push_back(std::move(location));
    }
  }
  // A server unpacks a WAR, so the dump knows its jars only by their own names.
  for (const fs::path& moved : moved_) {
    places.push_back({moved});
    if (moved.extension() != ".war") continue;
    places.push_back({moved, "WEB-INF/classes"});
    for (const Location& location : locations) {
      if (!location.empty() && location.back().ends_with(".jar"))
        places.push_back({moved, "WEB-INF/lib" / fs::path(location.back()).filename()});
    }
  }
  places.insert(places.end(), locations.begin(), locations.end());
  return places;
}

std::optional<std::string> ClassPath::read(const std::string& class_name,
                                           std::span<const Location> locations,
                                           std::string& problem) {
  // With no dots left in it, a name from a dump cannot lead out of a folder.
  std::string entry = class_name;
  std::ranges::replace(entry, '.', '/');
  if (entry.starts_with('/')) return std::nullopt;
  for (const Location& location : places_to_try(locations)) {
    if (location.empty() || location.size() > kMostNesting) continue;
    try {
      if (auto bytes = read_at(location, entry + ".class")) return bytes;
    } catch (const std::exception& error) {
      problem = error.what();
    }
  }
  return std::nullopt;
}

std::optional<std::string> ClassPath::read_at(const Location& location, const std::string& entry) {
  std::error_code unreadable;
  if (location.size() == 1 && fs::is_directory(location.front(), unreadable)) {
    const fs::path file = fs::path(location.front()) / entry;
    if (!fs::exists(file, unreadable)) return std::nullopt;
    return read_from(open_input(file), 0, kMostClassBytes + 1);
  }
  if (location.size() == 1 || names_archive(location.back())) {
    constexpr int kFirstWithVersions = 9;
    const bool has_versions = boost::iequals(attribute_in(location, "Multi-Release"), "true");
    for (int release = release_; has_versions && release >= kFirstWithVersions; --release) {
      if (auto bytes = open(location).read(fmt::format("META-INF/versions/{}/{}", release, entry),
                                           kMostClassBytes))
        return bytes;
    }
    return open(location).read(entry, kMostClassBytes);
  }
  const Location archive(location.begin(), location.end() - 1);
  return open(archive).read((fs::path(location.back()) / entry).string(), kMostClassBytes);
}

std::string ClassPath::attribute_in(const Location& archive, std::string_view name) {
  Archive& jar = open(archive);
  std::optional<std::string>& manifest = opened_.at(archive).manifest;
  if (!manifest) manifest = "\n" + jar.read("META-INF/MANIFEST.MF", kMostClassBytes).value_or("");
  const size_t start = manifest->find(fmt::format("\n{}:", name));
  if (start == std::string::npos) return "";
  std::string_view rest = std::string_view(*manifest).substr(start + name.size() + 2);
  return std::string(trimmed(take_line(rest)));
}

std::string ClassPath::attribute_of(std::span<const Location> locations, std::string_view name) {
  try {
    const bool is_jar = !locations.empty() && !locations.front().empty() &&
                        locations.front().size() <= kMostNesting;
    return is_jar ? attribute_in(locations.front(), name) : "";
  } catch (const InputError&) {
    return "";
  }
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than kMostNesting.
Archive& ClassPath::open(const Location& location) {
  const auto [entry, is_new] = opened_.try_emplace(location);
  Opened& opened = entry->second;
  const std::string name = fmt::to_string(fmt::join(location, "!/"));
  try {
    if (is_new && location.size() == 1) {
      if (!fs::exists(name)) throw InputError("it is not on this machine");
      opened.mapping = map_for_reading(open_input(name));
      opened.archive = std::make_unique<Archive>(opened.mapping.bytes());
    } else if (is_new) {
      Archive& outer = open({location.begin(), location.end() - 1});
      opened.content =
          outer.read(location.back(), kMostUnpackedBytes - unpacked_bytes_).value_or("");
      unpacked_bytes_ += opened.content.size();
      opened.archive = std::make_unique<Archive>(opened.content);
    }
  } catch (const std::exception& error) {
    const bool is_named = contains(error.what(), location.front());
    opened.problem = is_named ? error.what() : fmt::format("{}: {}", name, error.what());
  }
  if (!opened.archive) throw InputError("{}", opened.problem);
  return *opened.archive;
}

}  // namespace leakloop::classes
