#include "tests/support/program.h"

#include <fmt/format.h>

#include "support/text.h"

namespace leakloop::test {
namespace {

constexpr const char* kImports =
    "import java.io.*;\nimport java.net.*;\nimport java.util.*;\nimport java.util.concurrent.*;\n";

constexpr const char* kHost = R"(public class Host {{
{}
  static Object load() throws Exception {{
    URL[] path = {{new File("plugin").toURI().toURL()}};
    return new URLClassLoader(path).loadClass("Plugin").getConstructor().newInstance();
  }}
  static Object loadAndClose() throws Exception {{
    Object plugin = load();
    ((Closeable) plugin.getClass().getClassLoader()).close();
    return plugin;
  }}
  static void step(int n) throws Exception {{
{}
  }}
  public static void main(String[] arguments) throws Exception {{
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    System.out.println("ready");
    for (int n = 1; input.readLine() != null; n++) {{
      step(n);
      System.out.println("done");
    }}
  }}
}}
)";

}  // namespace

std::string scenario_for(const Sandbox& box, const Program& program) {
  box.write("src/Host.java", kImports + fmt::format(kHost, program.members, program.step));
  box.write("src/Plugin.java",
            fmt::format("{}public class Plugin {{\n{}\n}}\n", kImports, program.plugin));

  const Finished compiled = box.shell(
      "rm -rf host plugin && mkdir plugin && javac -J-XX:TieredStopAtLevel=1 --release 8 -nowarn "
      "-d host src/Host.java src/Plugin.java && mv host/Plugin* plugin");
  EXPECT_EQ(compiled.code, 0) << compiled.err;
  return fmt::format(
      "witness: never\ntarget:\n  launch: exec {} -XX:TieredStopAtLevel=1 {} -cp host Host\n  "
      "ready: {{log: ready}}\n"
      "loop:\n  run: {{send: next}}\n  until: {{log: done, fail_on: Error}}\n",
      shell_quoted((jdk_home(program.jdk) / "bin/java").string()), program.flags);
}

Ran run_program(const Sandbox& box, const Program& program, const std::string& arguments) {
  return run_scenario(box, scenario_for(box, program), arguments);
}

}  // namespace leakloop::test
