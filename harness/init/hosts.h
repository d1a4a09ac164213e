#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/init/project.h"

namespace leakloop {

// Something that `init` can write a scenario for. Its starter is starters/NAME.yaml.
struct HostKind {
  std::string_view name;
  std::string_view loops;  // Completes "a scenario that ...".
  bool (*fits)(const Project& project);
  bool needs_build = false;  // Its starter has commands only for Gradle and for Maven.
};

// The more particular ones come first, and the last fits every project.
std::span<const HostKind> host_kinds();
std::vector<std::string> host_names();

std::string starter_for(const HostKind& host, const Project& project);

}  // namespace leakloop
