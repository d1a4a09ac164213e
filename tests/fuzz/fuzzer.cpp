// libFuzzer's entry. $LEAKLOOP_PARSER names the parser.

#include <cstdint>
#include <cstdlib>

#include "tests/fuzz/parsers.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chose it.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const char* const name = std::getenv("LEAKLOOP_PARSER");
  leakloop::test::fuzzed_parsers().at(name == nullptr ? "hprof" : name)(
      {reinterpret_cast<const char*>(data), size});
  return 0;
}
