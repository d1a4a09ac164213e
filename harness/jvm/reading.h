#pragma once

#include "analyzers/model/lives.h"
#include "analyzers/model/sample.h"

namespace leakloop {

// What a JVM says of itself after an iteration.
struct Reading {
  Sample sample;
  Census census;
};

}  // namespace leakloop
