#pragma once

// Reads what diagnostic commands print. Each function gives nothing for a text that is not whole.

#include <cstdint>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "analyzers/model/lives.h"
#include "analyzers/model/sample.h"

namespace leakloop {

struct LoaderTable {
  LoaderCounts counts;                // With sizes as printed.
  std::vector<ListedLoader> loaders;  // Those that can leak, without their hidden classes.
};

// VM.classloader_stats.
std::optional<LoaderTable> parse_loader_stats(std::string_view text);

struct HistogramRow {
  std::string_view name;  // As the JVM spells it: "[B", "java.lang.String".
  int64_t instances = 0;
  int64_t bytes = 0;
};

// GC.class_histogram. The rows point into the text.
std::vector<HistogramRow> parse_histogram(std::string_view text);

struct MetaspaceUse {
  int64_t used = 0;
  int64_t committed = 0;
};

// "VM.metaspace basic scale=1" or, from JDK 8, GC.heap_info.
std::optional<MetaspaceUse> parse_metaspace(std::string_view text);

// Thread.print: the ids of the Java threads, as Thread.getId gives them.
std::set<int64_t> parse_thread_ids(std::string_view text);

struct IdleThread {
  int64_t id = 0;     // As Thread.getId gives it.
  int native_id = 0;  // As the JVM's process sees it.
  bool runs_scheduled_tasks = false;
};

// Thread.print: the threads that idle in a pool which will end them after its keep-alive.
std::vector<IdleThread> parse_idle_threads(std::string_view text);

// GC.heap_info, of any collector.
std::optional<int64_t> parse_heap_used(std::string_view text);

}  // namespace leakloop
