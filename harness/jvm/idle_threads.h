#pragma once

// Which of the threads that idle in pools will end soon. A healthy Gradle daemon leaves one behind
// in each build, for a minute, and that is no growth. With a keep-alive of a day it would be.

#include <functional>
#include <map>
#include <span>

#include "harness/jvm/replies.h"
#include "support/file.h"

namespace leakloop {

// In seconds, by the ids of the threads.
using KeepAlives = std::map<int64_t, double>;

// Of the threads that work for a ThreadPoolExecutor in this dump.
KeepAlives keep_alives_in(const fs::path& dump);

class IdleThreads {
 public:
  // `waits` are those of remaining_waits_of. Where they say nothing of several threads, `ask_pools`
  // is called, which may be slow. A thread of which nothing is known counts as expiring.
  int64_t count_expiring(std::span<const IdleThread> idle, const std::map<int, double>& waits,
                         const std::function<KeepAlives()>& ask_pools);

 private:
  struct Knowledge {
    double keep_alive = 0;  // The least that it can be.
    double end = 0;         // When the first wait that was seen runs out, on the monotonic clock.
  };

  std::map<int64_t, Knowledge> known_;  // By the ids of the threads.
};

}  // namespace leakloop
