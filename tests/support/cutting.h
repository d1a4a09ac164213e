#pragma once

#include "support/file.h"

namespace leakloop::test {

struct Held {
  int before = 0;
  int after = 0;
};

// Counts the closed loaders of a dump that are strongly held, before and after the pins that
// `analyze` reports are cut. It goes only by what a report says, with a plain search of its own.
Held closed_loaders_around_cutting(const fs::path& dump);

}  // namespace leakloop::test
