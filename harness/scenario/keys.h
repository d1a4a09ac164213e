#pragma once

#include <map>
#include <string_view>
#include <vector>

namespace leakloop {

// The keys of each section of a scenario. A test holds the JSON Schema and the manual to them.
inline const std::map<std::string_view, std::vector<std::string_view>>& scenario_keys() {
  static const std::map<std::string_view, std::vector<std::string_view>> kKeys{
      {"",
       {"name", "dir", "sources", "env", "matrix", "setup", "teardown", "target", "loop", "assert",
        "dump", "logs", "expect", "jfr", "witness"}},
      {"target",
       {"name", "launch", "pid", "pid_file", "match", "daemon", "reload", "repeat", "test",
        "optional", "ready", "max_metaspace", "jvm_args"}},
      {"target.ready", {"log", "port", "http", "command", "fail_on", "timeout"}},
      {"target.reload", {"jars", "dependencies", "shared", "driver", "shared_driver"}},
      {"target.repeat", {"jars", "dependencies", "driver", "calls"}},
      {"loop",
       {"run", "before", "until", "after", "iterations", "duration", "warmup", "settle", "confirm",
        "timeout", "stop_on_leak", "on_failure", "max_failures"}},
      {"loop.before", {"edit", "append", "send", "to"}},
      {"assert", {"loaders", "metaspace", "heap", "threads", "descriptors", "known", "allow_idle"}},
      {"assert.loaders", {"mode", "tolerance", "max_held", "ignore"}},
      {"assert.metaspace", {"per_iteration"}},
      {"assert.heap", {"per_iteration"}},
      {"assert.threads", {"per_iteration"}},
      {"assert.descriptors", {"per_iteration"}},
      {"dump", {"when", "keep", "every", "max_size", "dir"}},
      {"logs", {"max_size"}},
  };
  return kKeys;
}

}  // namespace leakloop
