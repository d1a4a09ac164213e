#pragma once

#include <string>
#include <string_view>

#include "support/file.h"

namespace leakloop::hprof {

bool is_gzip(std::string_view bytes);

struct Inflated {
  Mapping content;     // Backed by a scratch file.
  std::string damage;  // Why the content ends early; empty if it is whole.
};

// Inflates every member, several at once. `check_start` sees the first bytes, and may throw to
// spare the rest of the work.
Inflated inflate(std::string_view compressed, void (*check_start)(std::string_view));

}  // namespace leakloop::hprof
