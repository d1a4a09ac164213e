#pragma once

// Finds out whether time alone frees what a holder has.

#include <optional>
#include <span>

#include "analyzers/limits/ageing.h"
#include "analyzers/limits/holder.h"
#include "analyzers/limits/pending_tasks.h"
#include "analyzers/limits/survey.h"
#include "analyzers/model/limit.h"

namespace leakloop::limits {

// For a holder from which each method that adds also sweeps the old entries.
std::optional<Lifetime> lifetime_on_access(const Values& values, const Survey& survey);

// For a holder that pending tasks or sleeping threads sweep, trim or remove each entry from. `held`
// is the number of entries that are known to need a removal.
std::optional<Limit> limit_by_tasks(const Values& values, Survey& survey, const Holder& holder,
                                    std::span<const PendingTask> tasks,
                                    std::span<const heap::Thread* const> sleepers, size_t held);

// For things that are each held by a task that will run once, and is then dropped.
std::optional<Lifetime> lifetime_in_tasks(Code& code, const Question& question,
                                          std::span<const PendingTask> tasks);

}  // namespace leakloop::limits
