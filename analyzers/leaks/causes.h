#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace leakloop::leaks {

// Marks for what no single field shows.
namespace mark {
constexpr std::string_view kRunsLoaderCode = "<the thread runs the loader's code>";
constexpr std::string_view kValueReachesKey = "<a weak map's value reaches its key>";
constexpr std::string_view kThroughSuccessor = "<through a loader of the same family>";
constexpr std::string_view kThroughOtherSuspect = "<through another leaked loader>";
constexpr std::string_view kFromClassValueMap = "<from a ClassValueMap>";
constexpr std::string_view kFromStack = "<from a stack>";
constexpr std::string_view kFromJniGlobal = "<from a JNI global>";
constexpr std::string_view kFromStatic = "<from a static field>";
constexpr std::string_view kAnyPath = "<any path>";
}  // namespace mark

// Which field a person would change.
enum class Blame : uint8_t {
  kLastOwnField,       // The last one on the path that is declared outside the JDK.
  kOwnFieldAfterMark,  // The same, but what leads to a JVM-wide registry is not at fault.
  kMarkedField,        // What lies behind it is a library's business.
  kThreadLocalHolder,  // The one that holds the ThreadLocal itself.
};

struct Cause {
  std::string_view id;
  // Globs on "Class.field", on the "Class.method" of a stack root, or one of the marks above.
  std::vector<std::string_view> marks;
  Blame blame;
  // The suspect if no field qualifies. It is the same on every JDK, as fingerprints must be.
  // If empty, the field that matched serves.
  std::string_view jdk_field;
  std::string_view advice;  // "{}" stands for the suspect.
};

// The most specific first.
std::span<const Cause> causes();

// The first cause that the mark belongs to; null if there is none.
const Cause* cause_marked_by(const std::string& mark);

// Whether the cause is how a host normally refers to the generation in use.
bool is_plain_reference(const Cause& cause);

}  // namespace leakloop::leaks
