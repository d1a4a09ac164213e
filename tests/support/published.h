#pragma once

#include <string>
#include <vector>

#include <yaml-cpp/yaml.h>

#include "analyzers/model/dump_findings.h"

namespace leakloop::test {

// Checks the first site of a published leak against the keys `site` and `seen` of its entry in
// tests/data. Lines of the driver may come before it, since they lead there.
void expect_site(const std::vector<Site>& sites, const YAML::Node& expected,
                 const std::string& output);

}  // namespace leakloop::test
