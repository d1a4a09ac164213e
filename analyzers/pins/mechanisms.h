#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analyzers/model/cause.h"

namespace leakloop::pins {

// Marks for what no single field shows.
namespace mark {
constexpr std::string_view kRunsLeftoversCode = "<the thread runs the leftover's code>";
constexpr std::string_view kVirtualThread = "<through a virtual thread>";
constexpr std::string_view kValueReachesKey = "<a weak map's value reaches its key>";
constexpr std::string_view kThroughSuccessor = "<through a leftover of the same family>";
constexpr std::string_view kThroughOtherLeftover = "<through another old leftover>";
constexpr std::string_view kFromClassValueMap = "<from a ClassValueMap>";
constexpr std::string_view kFromStack = "<from a stack>";
constexpr std::string_view kFromJniGlobal = "<from a JNI global>";
constexpr std::string_view kFromStatic = "<from a static field>";
constexpr std::string_view kAnyPath = "<any path>";
}  // namespace mark

// The JVM itself keeps the tree of thread groups, and every thread leads into it. So as with a
// static field, what comes before this field on a path is not at fault.
constexpr std::string_view kSubgroups = "java.lang.ThreadGroup.groups";

// Which field a person would change.
enum class Blame : uint8_t {
  kLastOwnField,       // The last one on the path that is declared outside the JDK.
  kOwnFieldAfterMark,  // The same, but what leads to a JVM-wide registry is not at fault.
  kMarkedField,        // What lies behind it is a library's business.
  kThreadLocalHolder,  // The one that holds the ThreadLocal itself.
};

// The calls that make a pin, by which its line is looked for.
struct Api {
  std::vector<std::string_view> calls;  // As globs on "Class.method".
  // What they do to the culprit. "started" and "set" are for threads alone, since such calls are
  // so common that they need a closer tie to the culprit.
  std::string_view verb = "registered";
};

// What it takes to tell two pins of one cause and suspect apart.
enum class Culprits : uint8_t {
  kEach,       // Each class is registered by a line of its own, and needs a fix of its own.
  kByLibrary,  // One fix covers the classes of one library.
  kTogether,   // The field fills up by itself, and one fix empties it.
};

// One way in which a cause shows in a dump.
struct Mechanism {
  Cause cause;
  // Globs on "Class.field", on the "Class.method" of a stack root, or one of the marks above.
  std::vector<std::string_view> marks;
  Blame blame = Blame::kOwnFieldAfterMark;
  // What fingerprints call the suspect if it is the JDK's, since JDKs differ in their fields.
  // If empty, the field that matched serves.
  std::string_view jdk_field;
  Culprits culprits = Culprits::kEach;
  Api api;
  Remedy remedy = Remedy::kOfItsCause;
};

// The most specific first.
std::span<const Mechanism> mechanisms();

// The first mechanism that the mark belongs to; null if there is none.
const Mechanism* mechanism_marked_by(std::string_view mark);

// Whether a new thread gets such a pin from the code that creates it.
bool is_inherited(Cause cause);

// Whether the cause is how a host normally refers to the generation in use.
bool is_plain_reference(Cause cause);

}  // namespace leakloop::pins
