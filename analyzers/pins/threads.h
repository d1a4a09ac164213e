#pragma once

// Whose a thread is decides the fix. The host's threads must only let go of the leftover. A thread
// that the leaked code started must end, and that removes all its pins at once.

#include <map>
#include <set>
#include <string>

#include "analyzers/pins/diagnosis.h"

namespace leakloop::pins {

// The Runnable that a thread was given; kNull if it has none.
heap::NodeId task_of(const heap::Graph& graph, heap::NodeId thread);

// A thread's executor; for a timer, the thread itself; or else kNull.
heap::NodeId pool_of(const heap::Graph& graph, const heap::Roots& roots, heap::NodeId thread);

struct ThreadProfile {
  enum class Owner : uint8_t { kHost, kLeakedCode, kLeakedExecutor, kLeakedTimer };

  Owner owner = Owner::kHost;
  std::string name;
  std::set<std::string> running;        // The methods on its stack, without their classes.
  heap::ClassId runs = heap::kNoClass;  // Its outermost code that is not the JDK's.
  heap::NodeId pool = heap::kNull;      // Its executor; for a timer, the thread itself.
  const Link* holder = nullptr;         // The leaked code's field for that executor or timer.
  LeftoverId leftover = kNoLeftover;    // Of the leaked code that it belongs to.

  bool is_leaked() const { return owner != Owner::kHost; }
};

// All but whose the thread is.
ThreadProfile profile_of(const heap::Graph& graph, const heap::Roots& roots, heap::NodeId thread,
                         const Leftovers& leftovers);

using ThreadProfiles = std::map<heap::NodeId, ThreadProfile>;

// Profiles each thread that one of the diagnoses starts in.
ThreadProfiles profile_threads(const heap::Graph& graph, const heap::Roots& roots,
                               TrailFinder& trails, std::span<const Diagnosis* const> diagnoses,
                               const Leftovers& leftovers);

}  // namespace leakloop::pins
