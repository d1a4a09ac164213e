#pragma once

#include <string_view>

namespace leakloop::embedded {

// "host.jar" or "pom.xml", which the build compiles into the program.
std::string_view reload_files(std::string_view name);

}  // namespace leakloop::embedded
