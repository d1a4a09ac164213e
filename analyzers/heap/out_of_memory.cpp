#include "analyzers/heap/out_of_memory.h"

#include <algorithm>

#include "analyzers/heap/objects.h"
#include "support/regex.h"

namespace leakloop::heap {
namespace {

// A buffer that doubles needs three times its size at once, and some collectors give an array only
// two thirds of the heap. So a heap can overflow when it is a fifth full, but hardly before.
constexpr double kLeastFullnessOfAHeapError = 0.15;

// Past this, a thread that fails while it loads a class most likely lacked heap like any other.
constexpr double kMostFullnessOfAMetaspaceError = 0.75;

// The flag that sets the cap for direct buffers leaves its value under this key.
bool sets_cap_for_direct_buffers(const Graph& graph, NodeId properties) {
  constexpr size_t kMostEntries = 10'000;
  if (const NodeId inner = follow_fields(graph, properties, "map")) properties = inner;
  const NodeId table = follow_fields(graph, properties, "table");
  if (table == kNull) return false;
  size_t count = 0;
  for (NodeId entry : graph.slots(table)) {
    for (; entry != kNull && ++count < kMostEntries; entry = follow_fields(graph, entry, "next")) {
      if (read_string(graph, follow_fields(graph, entry, "key")) == "sun.nio.MaxDirectMemorySize")
        return read_string(graph, follow_fields(graph, entry, "value")) != "-1";
    }
  }
  return false;
}

// A dump does not record -Xmx, but the JDK's cap for direct buffers is that unless a flag sets it.
std::optional<int64_t> max_heap_of(const Graph& graph) {
  ClassId vm = graph.classes().first_named("jdk.internal.misc.VM");
  if (vm == kNoClass) vm = graph.classes().first_named("sun.misc.VM");
  if (vm == kNoClass) return std::nullopt;
  std::optional<int64_t> bytes;
  for (const Field& field : graph.classes().statics(vm)) {
    if (field.name == "directMemory") bytes = signed_value(field.type, field.value);
    if (field.name == "savedProps" && sets_cap_for_direct_buffers(graph, graph.find(field.value)))
      return std::nullopt;
  }
  return bytes;
}

bool takes_metaspace(const Frame& frame) {
  static const RE2 kLoadsClasses(
      R"((?:java|jdk|sun)\..*\.(?:define\w*Class\d?|findBootstrapClass|forName0|getDeclared\w+0|)"
      R"(ensureClassInitialized\d?|retransformClasses0)|java\.lang\.invoke\.MethodHandleNatives\.\w+)");
  return full_match(frame.method, kLoadsClasses);
}

}  // namespace

OutOfMemory describe_error(const Graph& graph, const Thread& thread) {
  using enum OutOfMemory::Kind;
  OutOfMemory error{.thread = thread.name,
                    .stack = {thread.frames.begin() + 1, thread.frames.end()},
                    .max_heap = max_heap_of(graph)};
  for (NodeId node = 1; node < graph.node_limit(); ++node)
    error.used_bytes += static_cast<int64_t>(graph.shallow_size(node));
  // Sizes are estimates, so a full heap may seem a little larger than its cap.
  if (error.max_heap < error.used_bytes * 3 / 4) error.max_heap.reset();

  if (fullness_of(error) < kLeastFullnessOfAHeapError) error.kind = kLargeArray;
  const bool has_room = !error.max_heap || fullness_of(error) < kMostFullnessOfAMetaspaceError;
  if (has_room && !error.stack.empty() && takes_metaspace(error.stack.front()))
    error.kind = kMetaspace;
  return error;
}

double fullness_of(const OutOfMemory& error) {
  if (error.max_heap.value_or(0) <= 0) return 1;
  return static_cast<double>(error.used_bytes) / static_cast<double>(error.max_heap.value_or(1));
}

}  // namespace leakloop::heap
