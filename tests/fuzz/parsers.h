#pragma once

#include <map>
#include <string_view>

namespace leakloop::test {

// Each takes any bytes through one parser and through what is done with its result. Only the
// errors that the parser promises are caught.
using Parser = void (*)(std::string_view bytes);

const std::map<std::string_view, Parser>& fuzzed_parsers();

}  // namespace leakloop::test
