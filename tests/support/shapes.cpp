#include "tests/support/shapes.h"

#include <fmt/format.h>

#include "support/text.h"

namespace leakloop::test {

std::string objects_jar() {
  return shell_quoted((binary_dir() / "tests/fixtures/objects.jar").string());
}

fs::path objects_sources() { return source_dir() / "tests/fixtures/objects"; }

int marked_line_of(const std::string& type) {
  const std::string source =
      try_read(objects_sources() / "com/acme" / (type + ".java")).value_or("");
  int number = 0;
  for (const std::string_view line : lines_of(source)) {
    ++number;
    if (line.ends_with("// The leak is here.")) return number;
  }
  return 0;
}

Finished run_to_death(const Sandbox& box, const std::string& main_and_arguments, int jdk,
                      const std::string& flags) {
  fs::remove(box / "death.hprof");
  const Finished died =
      box.shell(fmt::format("{} {} -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=death.hprof "
                            "-XX:+ExitOnOutOfMemoryError -cp {} com.acme.{}",
                            shell_quoted((jdk_home(jdk) / "bin/java").string()), flags,
                            objects_jar(), main_and_arguments));
  EXPECT_CONTAINS(died.out, "Heap dump file created") << died.err;
  return died;
}

}  // namespace leakloop::test
