#include "tests/support/published.h"

#include <algorithm>

#include <gtest/gtest.h>

#include "support/regex.h"

namespace leakloop::test {

void expect_site(const std::vector<Site>& sites, const YAML::Node& expected,
                 const std::string& output) {
  const auto is_right = [&](const Site& site) {
    return partial_match(site.method, expected["site"].as<std::string>());
  };
  const auto first = std::ranges::find_if(sites, [&](const Site& site) {
    const bool is_in_driver = site.path.has_value();  // The libraries come without their sources.
    return !is_in_driver || is_right(site);
  });
  ASSERT_NE(first, sites.end()) << output;
  EXPECT_TRUE(is_right(*first)) << first->method << "\n" << output;
  EXPECT_EQ(first->is_seen, expected["seen"].as<bool>(true)) << output;
}

}  // namespace leakloop::test
