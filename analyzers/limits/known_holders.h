#pragma once

// The limits that the JDK's queues and well-known caches keep in their own fields.

#include <optional>

#include "analyzers/limits/holder.h"
#include "analyzers/model/limit.h"

namespace leakloop::limits {

// Nothing if the holder is of none of these kinds, or was given no bound.
std::optional<Limit> limit_in_fields(const heap::Graph& graph, const Holder& holder);

// The instances of those kinds that were given a bound.
std::vector<heap::NodeId> bounded_caches_in(const heap::Graph& graph);

// For a ThreadLocal whose values lie in the threads of one pool: a value for each thread.
std::optional<Limit> limit_of_thread_local(const heap::Graph& graph, Collections& collections,
                                           const Question& question,
                                           std::set<heap::ClassId>& value_classes);

// Whether it is one of the JDK's collections that drop nothing by themselves.
bool keeps_all(const heap::Graph& graph, const Holder& holder);
bool has_keys(const heap::Graph& graph, const Holder& holder);

// What stands for "no limit" is Integer.MAX_VALUE, or near it: a pool cuts it to 29 bits.
constexpr int64_t kBoundless = (int64_t{1} << 29) - 1;

}  // namespace leakloop::limits
