#pragma once

// Finds the code that scheduled a pending task. A dump has the moment at which a task is due, but
// on a clock whose present time it lacks. So the delay is read from the call that set it.

#include <optional>
#include <vector>

#include "analyzers/limits/pending_tasks.h"
#include "analyzers/limits/reading.h"
#include "analyzers/limits/values.h"

namespace leakloop::limits {

struct Schedule {
  const Event* call = nullptr;
  const Term* task = nullptr;
  std::optional<double> seconds;  // The delay, or for a periodic task the period.
  bool is_periodic = false;
};

std::vector<Schedule> schedules_in(const Values& values, const classes::Walk& walk);

// For a call of `sleep` in a loop: the rest of that loop runs with this period. It has no task.
std::optional<Schedule> as_pause(const Values& values, const Event& event);

// Whether the pending task may be one that this call has scheduled. A dump does not say which of a
// class's lambdas an object is, so they are told by what they capture and by their period.
bool may_have_made(const heap::Graph& graph, const Schedule& schedule, const PendingTask& task);

// Whether an event is part of the code of a lambda or a Runnable.
bool is_within(const Event& event, const Term* task);

// The methods that make an object of the task's class, as far as they are nested with it.
std::vector<classes::MethodRef> makers_of(Code& code, const PendingTask& task);

}  // namespace leakloop::limits
