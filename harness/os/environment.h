#pragma once

#include <map>
#include <string>

namespace leakloop {

// The variables that a command gets on top of leakloop's own.
using Environment = std::map<std::string, std::string>;

// The value that commands see: the one in `environment`, or else leakloop's own.
std::string variable_of(const Environment& environment, const std::string& name);

}  // namespace leakloop
