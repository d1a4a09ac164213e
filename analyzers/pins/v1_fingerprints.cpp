#include "analyzers/pins/v1_fingerprints.h"

#include <array>
#include <set>

#include <fmt/format.h>

#include "analyzers/heap/names.h"
#include "analyzers/pins/culprits.h"

namespace leakloop::pins {
namespace {

using namespace heap;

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

}  // namespace

std::string fingerprint_v1(std::string_view cause, std::string_view suspect,
                           std::string_view loader_type) {
  return fingerprint_of("v1", fmt::format("{}\n{}\n{}", cause, suspect, loader_type));
}

// Release 0.1.0 blamed a field of the trail, the method of its root, the holder of its ThreadLocal,
// or a fixed name for its cause.
std::vector<std::string> v1_suspects_of(std::span<const Attribution* const> attributions) {
  constexpr size_t kMostSuspects = 100;
  std::set<std::string> names;
  for (const Attribution* attribution : attributions) {
    const Diagnosis& diagnosis = *attribution->diagnosis;
    if (names.size() > kMostSuspects) break;
    names.insert({diagnosis.suspect, std::string(diagnosis.mechanism->jdk_field)});
    if (diagnosis.cause() == Cause::kSecurityProvider)
      names.emplace("sun.security.jca.Providers.providerList");
    if (diagnosis.cause() == Cause::kThreadGroup) names.emplace("java.lang.Thread.group");
    if (const StackFrame* frame = diagnosis.trail.origin.frame)
      names.insert(without_generated_numbers(frame->method));
    for (const Hop& hop : std::span(diagnosis.trail.hops).subspan(diagnosis.first_telling_hop)) {
      if (hop.link->rank != Link::Rank::kInternal) names.insert(hop.link->name);
      if (hop.link->mechanism != nullptr) names.emplace(hop.link->mechanism->jdk_field);
    }
  }
  names.erase("");
  return {names.begin(), names.end()};
}

std::vector<std::string> v1_entries_naming(const Pin& pin, const KnownLeaks& known) {
  std::vector<std::string> entries;
  if (known.empty() || !known.begin()->first.starts_with("v1:"))
    return entries;  // Those sort first.
  for (const std::string& suspect : pin.v1_suspects) {
    for (const std::string_view cause : kV1Causes) {
      std::string fingerprint = fingerprint_v1(cause, suspect, pin.loader_type);
      if (known.contains(fingerprint)) entries.push_back(std::move(fingerprint));
    }
  }
  return entries;
}

}  // namespace leakloop::pins
