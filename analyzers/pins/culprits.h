#pragma once

// A pin has two ends. The suspect holds on, and the culprit is the leaked code's own class that it
// holds. Two culprits in one registry are two things to fix, while a cache is one, whatever it
// holds.

#include <string>
#include <vector>

#include "analyzers/pins/diagnosis.h"
#include "analyzers/pins/threads.h"

namespace leakloop::pins {

// The one route of what a leaked thread holds, apart from what it inherited from other leftovers.
constexpr std::string_view kLeakedThread = "leaked thread";

// The one identity of the culprits in a cache, and of those with another name in each generation.
constexpr std::string_view kVariousCulprits = "various";

// A diagnosis, and the thing to fix that it belongs to.
struct Attribution {
  const Diagnosis* diagnosis = nullptr;
  heap::ClassId culprit = heap::kNoClass;
  bool is_class_object = false;           // The culprit is held as a Class.
  const ThreadProfile* thread = nullptr;  // Set if the thread is the thing to fix.
  std::string route;     // The verdict judges the attributions of a route together.
  std::string identity;  // Tells culprits apart, in the same way for every JDK and compiler.
  std::string finding;   // Equal for all that one fix removes.
  // Lambdas or executors of one class have the same name, and are counted from 1.
  int namesake = 1;
  int namesakes = 1;
  bool is_carried = false;
  bool is_behind_thread =
      false;  // It goes through a thread that is itself part of another old leftover.

  // Whether it goes from a leaked thread to the leftover that started it. All such are one pin.
  bool is_threads_own() const {
    return thread != nullptr && thread->is_leaked() && thread->leftover == diagnosis->leftover;
  }
};

// One for each diagnosis, in their order.
std::vector<Attribution> attribute(const heap::Graph& graph,
                                   std::span<const Diagnosis* const> diagnoses,
                                   const ThreadProfiles& threads, const Leftovers& leftovers);

// Names only the culprit, for a trail whose finding is decided elsewhere.
Attribution attribute_plainly(const heap::Graph& graph, const Diagnosis& diagnosis);

}  // namespace leakloop::pins
