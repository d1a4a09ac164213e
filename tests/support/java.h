#pragma once

#include <map>
#include <string>

#include "analyzers/model/result.h"
#include "tests/support/sandbox.h"

namespace leakloop::test {

constexpr int kSystemJdk = 0;

// The home of a JDK by its version; empty if it is not installed.
fs::path jdk_home(int version);

// The test host of tests/fixtures, with one case of its plugin.
struct Host {
  std::string name = "healthy";
  int jdk = kSystemJdk;
  std::string flags;
  std::string env;  // Such as "FIXED=1".

  // Run in the sandbox, it writes the file `port` there.
  std::string command() const;
};

// Asks the host for "/reload", for instance.
std::string request(const std::string& path);

// A scenario that reloads the plugin, and convicts at once unless --set gives it patience.
std::string scenario_for(const std::string& target);
std::string launching(const Host& host);

// Starts the host, and returns its pid once it listens.
int start_host(const Sandbox& box, const Host& host, const std::string& prefix = "exec ");

struct Ran : Finished {
  RunResult result;

  std::string log() const { return out + err; }
  bool has_note(const std::string& kind) const { return !note(kind).empty(); }
  std::string note(const std::string& kind) const;
};

// `leakloop run ARGUMENTS --out OUT`, with the result read back.
Ran run(const Sandbox& box, const std::string& arguments, const std::string& out = "out");
Ran run_scenario(const Sandbox& box, const std::string& yaml, const std::string& arguments = "");
RunResult read_run(const fs::path& folder);

}  // namespace leakloop::test
