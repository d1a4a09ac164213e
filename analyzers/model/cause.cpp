#include "analyzers/model/cause.h"

#include <array>

#include "analyzers/model/named_values.h"

namespace leakloop {
namespace {

constexpr auto kCauseNames = std::to_array<std::string_view>({
    "shutdown-hook",       "running-thread",       "timer-task",
    "scheduled-task",      "jmx-listener",         "mbean",
    "jdbc-driver",         "security-provider",    "rmi-export",
    "jvm-default",         "logging-handler",      "logging-level",
    "bean-introspector",   "property-editor",      "serialization-cache",
    "imageio-registry",    "awt-app-context",      "resource-bundle",
    "cleaner-action",      "class-transformer",    "thread-group",
    "library-cache",       "class-value",          "thread-local",
    "exception-backtrace", "weak-map-value",       "inherited-access-control-context",
    "child-loader",        "context-class-loader", "predecessor-chain",
    "other-loader",        "jni-global",           "stack-local",
    "static-field",        "instance-field",
});
static_assert(kCauseNames.size() == static_cast<size_t>(Cause::kInstanceField) + 1);

}  // namespace

std::string_view name_of(Cause cause) { return kCauseNames.at(static_cast<size_t>(cause)); }

std::optional<Cause> cause_named(std::string_view name) {
  return value_named<Cause>(kCauseNames, name);
}

}  // namespace leakloop
