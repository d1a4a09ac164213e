#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "harness/gradle/gradle.h"

namespace leakloop::gradle {

// A provider stays when a build sets `jvmArgs` anew. It is a class, and the condition one of
// Gradle's own, since the configuration cache cannot store an init script's closures.
std::string init_script_for_tests(const std::string& jvm_option) {
  std::string literal = boost::algorithm::replace_all_copy(jvm_option, "\\", "\\\\");
  boost::algorithm::replace_all(literal, "'", "\\'");
  return fmt::format(R"(class LeakloopAgent implements CommandLineArgumentProvider {{
  Iterable<String> asArguments() {{ ['{}'] }}
}}

beforeProject {{ project ->
  project.tasks.withType(Test).configureEach {{ task ->
    task.jvmArgumentProviders.add(new LeakloopAgent())
    task.outputs.upToDateWhen(org.gradle.api.specs.Specs.satisfyNone())
  }}
}}
)",
                     literal);
}

}  // namespace leakloop::gradle
