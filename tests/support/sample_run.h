#pragma once

#include <algorithm>
#include <string>

#include "analyzers/model/result.h"

namespace leakloop::test {

// A leaking run in which `name` stands wherever text from outside can.
inline RunResult sample_run(const std::string& name = "host", int iterations = 39) {
  const Pin pin{.cause = Cause::kStaticField,
                .suspect = name,
                .jar = name,
                .loaders = 38,
                .growth = 9,
                .fingerprint = "v1:0123456789abcdef",
                .advice = name,
                .root = name,
                .path = {{name, name, 2, name}},
                .state = PinState::kGrowing,
                .generations = {1, 38},
                .culprit = name,
                .headline = name,
                .sites = {{name, name, 7, "stores", name, name, name}},
                .sites_missing = name,
                .limit = {.kind = Limit::Kind::kSize, .entries = 500, .method = name},
                .facts = PinFacts{.dumps = {{.iteration = 30, .held = 38}}},
                .ruling = Ruling::kGrows};
  TargetResult target{.name = name,
                      .process = {42, "1"},
                      .main_class = name,
                      .java_version = name,
                      .collector = "G1",
                      .unload_source = "log",
                      .caps = {.metaspace = 64 << 20},
                      .verdict = Verdict::kLeak,
                      .loaders_per_iteration = 1,
                      .metaspace_per_iteration = 1 << 20,
                      .heap_per_iteration = 0,
                      .forecast = 60,
                      .forecast_basis = {{true, 43 << 20, 1 << 20, 64 << 20}},
                      .generations = {{{name, iterations}}},
                      .dumps = {{30, name}}};
  for (int i = 0; i <= iterations; ++i) {
    target.samples.push_back({.target = name,
                              .pid = 42,
                              .iteration = i,
                              .families = {{name, {i, i, i}}},
                              .metaspace_used = int64_t{i} << 20});
  }
  for (int i = 1; i <= std::min(iterations, 100); ++i) {
    target.lives.selection.push_back(
        {.life = {.id = i, .type = name, .generation = i}, .pins = {pin.fingerprint}});
  }
  return {.name = name,
          .id = "0123",
          .matrix = {{"KEY", name}},
          .verdict = Verdict::kLeak,
          .reason = name,
          .log_tail = name,
          .command = name,
          .iterations = iterations,
          .warmup = 3,
          .notes = {{NoteKind::kSoftOnly, name, name, {pin}}},
          .targets = {target},
          .leaks = {{.target = name,
                     .type = name,
                     .family = name,
                     .loaders = 38,
                     .per_iteration = 1,
                     .pins = {pin},
                     .duplicates = {{name, 38}}}}};
}

inline const std::string kHostile =
    "=<script>alert(1)</script>]]>|`*@x \x1B[31m\xFF\n# {{reason}}\"";

}  // namespace leakloop::test
