#include "harness/init/hosts.h"

#include <array>

#include <mustache.hpp>

#include "harness/os/child.h"
#include "harness/os/environment.h"

namespace leakloop::embedded {
std::string_view starters(std::string_view name);
}

namespace leakloop {
namespace {

bool builds_war(const Project& project) {
  return project.mentions(
      R"(<packaging>\s*war\s*<|(id|plugin)\W+war\b|(?m)^\s*war\s*$|\{\s*war\s*\})");
}

constexpr std::array kHosts{
    HostKind{"android", "loops assembleDebug",
             [](const Project& project) {
               return project.uses_gradle() &&
                      project.mentions(R"(com\.android\.|plugins\.android)");
             }},
    HostKind{"spring-boot", "restarts the application with Spring Boot's devtools",
             [](const Project& project) { return project.mentions("spring-boot-devtools"); }, true},
    HostKind{"quarkus", "restarts the application in Quarkus's dev mode",
             [](const Project& project) {
               return project.mentions(R"(quarkus-maven-plugin|id\W+io\.quarkus['"])");
             },
             true},
    HostKind{
        "jetty", "redeploys the WAR on Jetty",
        [](const Project& project) { return builds_war(project) && project.mentions("jetty"); },
        true},
    HostKind{"tomcat", "redeploys the WAR on Tomcat", builds_war, true},
    HostKind{"running-tomcat", "reloads a web app in a Tomcat that runs already",
             [](const Project& project) {
               return project.has_any({"src/main/webapp", "WEB-INF", "conf/server.xml", "webapps"});
             }},
    HostKind{"sbt", "repeats a task in one sbt",
             [](const Project& project) { return project.has_any({"build.sbt"}); }},
    HostKind{"gradle", "loops the Gradle build",
             [](const Project& project) { return project.uses_gradle(); }},
    HostKind{"mvnd", "loops the build in the Maven Daemon",
             [](const Project& project) {
               return project.uses_maven() &&
                      !find_program("mvnd", variable_of({}, "PATH")).empty();
             }},
    HostKind{"library", "loads and unloads the library",
             [](const Project& project) {
               return project.uses_gradle() || project.uses_maven() || project.has_jars();
             }},
    HostKind{"generic", "has two commands for you to fill in", [](const Project&) { return true; }},
};

}  // namespace

std::span<const HostKind> host_kinds() { return kHosts; }

std::vector<std::string> host_names() {
  std::vector<std::string> names;
  names.reserve(kHosts.size());
  for (const HostKind& host : kHosts) names.emplace_back(host.name);
  return names;
}

std::string starter_for(const HostKind& host, const Project& project) {
  namespace mustache = kainjow::mustache;
  mustache::data values;
  for (const auto& [name, value] : project.facts())
    values.set(name, value.empty() ? mustache::data(false) : mustache::data(value));
  mustache::mustache starter(std::string(embedded::starters(std::string(host.name) + ".yaml")));
  starter.set_custom_escape([](const std::string& value) { return value; });
  return starter.render(values) + std::string(embedded::starters("common.yaml"));
}

}  // namespace leakloop
