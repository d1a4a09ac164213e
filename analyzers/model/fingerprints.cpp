#include "analyzers/model/fingerprints.h"

#include <algorithm>
#include <array>

#include <boost/crc.hpp>
#include <fmt/format.h>

namespace leakloop {
namespace {

// The causes of release 0.1.0. A new cause does not belong here.
constexpr auto kV1Causes = std::to_array<std::string_view>({
    "shutdown-hook",
    "timer-task",
    "scheduled-task",
    "running-thread",
    "jmx-listener",
    "mbean",
    "jdbc-driver",
    "security-provider",
    "rmi-export",
    "jvm-default",
    "logging-handler",
    "logging-level",
    "bean-introspector",
    "property-editor",
    "serialization-cache",
    "imageio-registry",
    "awt-app-context",
    "resource-bundle",
    "cleaner-action",
    "library-cache",
    "class-value",
    "thread-local",
    "exception-backtrace",
    "weak-map-value",
    "inherited-access-control-context",
    "child-loader",
    "context-class-loader",
    "predecessor-chain",
    "other-loader",
    "jni-global",
    "stack-local",
    "static-field",
    "instance-field",
});

std::string hashed(std::string_view version, std::string_view text) {
  boost::crc_optimal<64, 0x42F0E1EBA9EA3693, ~uint64_t{0}, ~uint64_t{0}, true, true> crc64_xz;
  crc64_xz.process_bytes(text.data(), text.size());
  return fmt::format("{}:{:016x}", version, crc64_xz.checksum());
}

}  // namespace

std::string fingerprint_v2(std::string_view cause, std::string_view suspect,
                           std::string_view culprit, std::string_view loader_type) {
  return hashed("v2", fmt::format("{}\n{}\n{}\n{}", cause, suspect, culprit, loader_type));
}

std::string fingerprint_v1(std::string_view cause, std::string_view suspect,
                           std::string_view loader_type) {
  return hashed("v1", fmt::format("{}\n{}\n{}", cause, suspect, loader_type));
}

std::vector<std::string> entries_naming(const Pin& pin, const KnownLeaks& known) {
  std::vector<std::string> entries;
  if (known.contains(pin.fingerprint)) entries.push_back(pin.fingerprint);
  if (known.empty() || !is_v1(known.begin()->first)) return entries;  // Those sort first.
  for (const std::string& suspect : pin.v1_suspects) {
    for (const std::string_view cause : kV1Causes) {
      std::string fingerprint = fingerprint_v1(cause, suspect, pin.loader_type);
      if (known.contains(fingerprint)) entries.push_back(std::move(fingerprint));
    }
  }
  return entries;
}

bool is_same_pin(const Pin& one, const Pin& other) {
  return !entries_naming(one, {{other.fingerprint, ""}}).empty() ||
         !entries_naming(other, {{one.fingerprint, ""}}).empty();
}

}  // namespace leakloop
