// Users keep fingerprints in their files of known leaks. Those that version 0.1 wrote must still
// accept their leaks, also where the diagnosis has changed since.

#include <fmt/format.h>

#include "tests/support/driver.h"

namespace leakloop::test {
namespace {

struct StoredLeak {
  std::string name;
  Driver driver;
  std::vector<std::string> fingerprints;  // What `report --accept` of version 0.1 wrote.
};

constexpr const char* kSessions = R"(package com.sun.mail;
  public class Sessions {
    static final java.util.List<Object> all = new java.util.ArrayList<>();
    public static void keep(Object session) { all.add(session); }
  })";

std::vector<StoredLeak> stored_leaks() {
  return {
      {"library_in_com_sun",
       {.call = "com.sun.mail.Sessions.keep(this);"},
       {"v2:33d8c4336bf1bc5c"}},
      {"log_filter",
       {.call = R"(var log = java.util.logging.Logger.getLogger("a" + System.nanoTime());
                   com.sun.mail.Sessions.keep(log);
                   log.setFilter(record -> true);)"},
       {"v2:3135874d6babd330"}},
      {"chain_of_log_filters",
       {.call = R"(var log = java.util.logging.Logger.getLogger("");
                   var earlier = log.getFilter();
                   log.setFilter(record -> earlier == null || earlier.isLoggable(record));)"},
       {"v2:5475b4cfcec4f558"}},
      {"mbean_and_its_interface",
       {.call = R"(java.lang.management.ManagementFactory.getPlatformMBeanServer().registerMBean(
                       new Impl(), new javax.management.ObjectName("a:n=" + System.nanoTime()));)",
        .members = R"(public interface AdminMXBean { int getN(); }
                      public static class Impl implements AdminMXBean {
                        public int getN() { return 1; }
                      })"},
       {"v2:278d2f7af645e7dd", "v2:84ed91d8a9ef2c10"}},
      {"thread_group",
       {.call = R"(new ThreadGroup("work") {};)"},
       {"v2:0d119a4e6544b2b0", "v2:7fdae95b3f2df181", "v2:d34dbcf354635899"}},
      {"parent_of_the_same_type",
       {.call = R"(java.net.URL[] path = {new java.io.File("library/").toURI().toURL()};
                   try (var parent = new java.net.URLClassLoader(path, null);
                        var child = new java.net.URLClassLoader(path, parent)) {
                     parent.loadClass("com.sun.mail.Sessions");
                     com.sun.mail.Sessions.keep(child);
                   })"},
       {"v2:839fd5c92e2f8ea3", "v2:fda73448e8c20dbd", "v2:bdc4a7d2a930ad73"}},
  };
}

class StoredFingerprints : public testing::TestWithParam<StoredLeak> {};

TEST_P(StoredFingerprints, StillAcceptTheirLeak) {
  const Sandbox box;
  box.write("Sessions.java", kSessions);
  ASSERT_EQ(box.shell("javac -J-XX:TieredStopAtLevel=1 -d library Sessions.java").code, 0);
  Driver driver = GetParam().driver;
  driver.shared = {"library"};
  std::string known;
  for (const std::string& fingerprint : GetParam().fingerprints)
    known += fmt::format("- {{fingerprint: '{}', reason: Later.}}\n", fingerprint);
  box.write("known.yaml", known);

  const Ran ran = run_scenario(box, scenario_for(box, driver),
                               "--set loop.iterations=10 --set assert.known=known.yaml");
  EXPECT_EQ(ran.code, 0) << ran.log();
  EXPECT_TRUE(ran.has_note("known-leak")) << ran.log();
}

INSTANTIATE_TEST_SUITE_P(Usual, StoredFingerprints, testing::ValuesIn(stored_leaks()),
                         [](const auto& leak) { return leak.param.name; });

}  // namespace
}  // namespace leakloop::test
