#include "harness/init/hosts.h"

#include <array>

#include <mustache.hpp>

#include "harness/os/child.h"
#include "harness/os/environment.h"
#include "support/regex.h"
#include "support/text.h"

namespace leakloop::embedded {
std::string_view starters(std::string_view name);
}

namespace leakloop {
namespace {

bool builds_war(const Project& project) {
  return project.mentions(
      R"(<packaging>\s*war\s*<|(id|plugin)\W+war\b|(?m)^\s*war\s*$|\{\s*war\s*\})");
}

bool holds_library(const Project& project) {
  return project.uses_gradle() || project.uses_maven() || project.has_jars();
}

bool holds_runnable_jar(const Project& project) {
  return !project.runnable_jar().empty() || project.mentions("(?i)main-?class");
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
    HostKind{"spring-boot-service", "sends requests to the Spring Boot service",
             [](const Project& project) {
               return project.mentions(R"(spring\Wboot\Wstarter\W(web|jersey))");
             },
             true},
    HostKind{"sbt", "repeats a task in one sbt",
             [](const Project& project) { return project.has_any({"build.sbt"}); }},
    HostKind{"gradle", "loops the Gradle build",
             [](const Project& project) { return project.uses_gradle(); }},
    HostKind{"mvnd", "loops the build in the Maven Daemon",
             [](const Project& project) {
               return project.uses_maven() &&
                      !find_program("mvnd", variable_of({}, "PATH")).empty();
             }},
    HostKind{"library", "loads and unloads the library", holds_library},
    HostKind{"repeat", "repeats calls of the library from a Use.java that you write",
             holds_library},
    HostKind{"service", "sends requests to the service in a runnable jar", holds_runnable_jar},
    HostKind{"generic", "has two commands for you to fill in", [](const Project&) { return true; }},
};

std::string starter_file(std::string_view name) {
  return std::string(embedded::starters(std::string(name) + ".yaml"));
}

// A line {{>NAME}} stands for lines that starters share. The Mustache library would leave a blank
// line after them.
std::string template_of(const HostKind& host) {
  const std::string starter = starter_file(host.name);
  std::string text;
  for (const std::string_view line : lines_of(starter)) {
    std::string part;
    text +=
        full_match(line, R"(\{\{>(.+)\}\})", &part) ? starter_file(part) : std::string(line) + "\n";
  }
  return text;
}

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
  mustache::mustache starter(template_of(host));
  starter.set_custom_escape([](const std::string& value) { return value; });
  return starter.render(values) + starter_file("common");
}

}  // namespace leakloop
