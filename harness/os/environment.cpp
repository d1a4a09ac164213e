#include "harness/os/environment.h"

#include <cstdlib>

namespace leakloop {

std::string variable_of(const Environment& environment, const std::string& name) {
  if (const auto own = environment.find(name); own != environment.end()) return own->second;
  const char* inherited = std::getenv(name.c_str());
  return inherited == nullptr ? "" : inherited;
}

}  // namespace leakloop
