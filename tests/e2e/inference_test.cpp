// Lines and advice that are read from class files alone, in the cases where that could mislead.

#include <fmt/format.h>

#include "analyzers/model/finding.h"
#include "support/text.h"
#include "tests/support/driver.h"
#include "tests/support/program.h"

namespace leakloop::test {
namespace {

constexpr const char* kAddHook = "Runtime.getRuntime().addShutdownHook(new Thread(() -> {}));";
constexpr const char* kSleepForGood =
    "try { Thread.sleep(1 << 30); } catch (InterruptedException stopped) {}";

class Inference : public testing::Test {
 protected:
  // Compiles one class into a jar, and deletes its source.
  void build_jar(const std::string& jar, const std::string& name, const std::string& source) const {
    box_.write(fmt::format("gone/{}.java", name), source);
    const Finished built =
        box_.shell(fmt::format("javac -J-XX:TieredStopAtLevel=1 -d gone/classes gone/{}.java && "
                               "jar cf {} -C gone/classes . && rm -r gone",
                               name, jar));
    ASSERT_EQ(built.code, 0) << built.err;
  }

  Pin first_pin_of(const std::string& scenario, const std::string& settings = "") {
    ran_ = run_scenario(box_, scenario, "--set loop.iterations=8 --set loop.confirm=0 " + settings);
    EXPECT_EQ(ran_.code, 1) << ran_.log();
    return findings_of(ran_.result.leaks).at(0).pin();
  }

  Pin first_pin(const Driver& driver) { return first_pin_of(scenario_for(box_, driver)); }

  static std::string line_of(const Pin& pin) {
    return pin.sites.empty() ? "no site" : pin.sites.front().text.value_or("no text");
  }

  Sandbox box_;
  Ran ran_;
};

TEST_F(Inference, AThreadThatAHelperStartsIsFoundByItsLambda) {
  build_jar(
      "host.jar", "Threads",
      "public class Threads { public static void spawn(Runnable r) { new Thread(r).start(); } }");
  const Pin pin = first_pin({.call = fmt::format("Threads.spawn(() -> {{ {} }});\n"
                                                 "new Thread(() -> {{}}).start();\ntidy();",
                                                 kSleepForGood),
                             .members = "void tidy() { new Thread().start(); }",
                             .shared = {"host.jar"}});
  EXPECT_CONTAINS(line_of(pin), "Threads.spawn(");
  for (const Site& site : pin.sites) EXPECT_LACKS(site.text.value_or(""), "new Thread(");
}

TEST_F(Inference, AContextLoaderThatIsSetAndRestoredIsNoSite) {
  build_jar("host.jar", "Threads",
            fmt::format("public class Threads {{ public static void spawn() {{\n"
                        "new Thread(null, () -> {{ {} }}, \"x\", 0, false).start(); }} }}",
                        kSleepForGood));
  const Pin pin = first_pin({.call = "Thread own = Thread.currentThread();\n"
                                     "own.setContextClassLoader(own.getContextClassLoader());\n"
                                     "Threads.spawn();",
                             .shared = {"host.jar"}});
  for (const Site& site : pin.sites) EXPECT_LACKS(site.text.value_or(""), "setContextClassLoader");
  EXPECT_EQ(pin.sites.at(0).method, "Threads.spawn");
}

TEST_F(Inference, AMultiReleaseJarGivesTheLineOfTheClassThatWasLoaded) {
  const std::string scenario = scenario_for(box_, Driver{.call = kAddHook});
  box_.shell("mv app base");
  scenario_for(box_, Driver{.call = std::string("\n\n") + kAddHook});
  box_.shell(
      "mkdir -p base/META-INF/versions && mv app base/META-INF/versions/11 && "
      "echo 'Multi-Release: true' >manifest && jar cfm app.jar manifest -C base .");
  EXPECT_EQ(first_pin_of(scenario, "--set target.reload.jars=app.jar").sites.at(0).line, 8);
}

TEST_F(Inference, AWarGivesTheLinesOfItsJars) {
  const std::string scenario = scenario_for(box_, Driver{.call = kAddHook});
  box_.shell("mkdir -p war/WEB-INF/lib && jar cf war/WEB-INF/lib/shop.jar -C app . && rm -r app");
  first_pin_of(scenario, "--set target.reload.jars=war/WEB-INF/lib/shop.jar");
  EXPECT_CONTAINS(box_.shell(fmt::format("jar cf app.war -C war . && rm -r war && "
                                         "leakloop analyze {} --classpath app.war",
                                         last_dump(box_, ran_).string()))
                      .out,
                  "at src/Driver.java:6, in call");
}

TEST_F(Inference, ATemporaryCopyOfAJarIsTracedToItsOriginal) {
  const std::string scenario = scenario_for(
      box_,
      Program{
          .step =
              R"(File copy = new File("blob_p-" + UUID.randomUUID().toString().replace("-", "") + "1");
             java.nio.file.Files.copy(new File("job.jar").toPath(), copy.toPath());
             try (URLClassLoader loader = new URLClassLoader(new URL[] {copy.toURI().toURL()})) {
               loader.loadClass("Plugin").getConstructor().newInstance();
             }
             copy.delete();)",
          .plugin = fmt::format("{{ {} }}", kAddHook)});
  box_.shell("jar cf job.jar -C plugin . && rm -r plugin");
  EXPECT_CONTAINS(line_of(first_pin_of(scenario)), "addShutdownHook");
  EXPECT_LACKS(ran_.out, "blob_p");
}

TEST_F(Inference, TheSourceIsFoundBehindALinkAndBesideTheWordPackage) {
  const std::string scenario = scenario_for(
      box_, Driver{.call = kAddHook,
                   .members =
                       "/*\npackage of.a.comment;\n*/ String s = \"\"\"\npackage of.text;\"\"\";"});
  box_.shell("mkdir project && ln -s ../src project/linked && ln -s .. src/loop");
  EXPECT_CONTAINS(line_of(first_pin_of(scenario, "--set sources=project")), "addShutdownHook");
}

TEST_F(Inference, TheSourceIsThatOfTheModuleThatWasLoaded) {
  const std::string scenario = scenario_for(box_, Driver{.call = kAddHook});
  box_.shell("mkdir shop && mv app src shop");
  box_.write("cart/src/Driver.java", "class Driver {}");
  EXPECT_EQ(first_pin_of(scenario, "--set target.reload.jars=shop/app").sites.at(0).path,
            "shop/src/Driver.java");
}

TEST_F(Inference, AParentOfTheSameTypeGoesWithItsChild) {
  const Pin pin = first_pin_of(
      scenario_for(box_, Program{.members = "static final List<Object> kept = new ArrayList<>();",
                                 .step = R"(URL[] path = {new File("plugin").toURI().toURL()};
                      try (URLClassLoader parent = new URLClassLoader(path);
                           URLClassLoader child = new URLClassLoader(path, parent) ) {
                        parent.loadClass("Plugin");
                        kept.add(child);
                      })"}));
  EXPECT_EQ(pin.suspect, "Host.kept");
  EXPECT_EQ(findings_of(ran_.result.leaks).size(), 1U) << ran_.out;
}

TEST_F(Inference, EachLambdaOfAClassGetsItsOwnLine) {
  first_pin({.call = kAddHook});
  box_.shell("leakloop report out --accept --known known.yaml");
  const Pin pin = first_pin_of(
      scenario_for(box_, Driver{.call = fmt::format("{0}\n{0} // The new one.", kAddHook)}),
      "--set assert.known=known.yaml");
  EXPECT_CONTAINS(line_of(pin), "The new one.");
  EXPECT_CONTAINS(pin.advice, "told apart only by their order");
}

TEST_F(Inference, ALibraryInComSunIsNotTheJdk) {
  build_jar("mail.jar", "Sessions", R"(package com.sun.mail;
    public class Sessions {
      static class Session { byte[] data = new byte[99]; }
      private static final java.util.List<Session> all = new java.util.ArrayList<>();
      public static void open() { all.add(new Session()); }
    })");
  box_.write("Use.java",
             "public class Use implements Runnable {\n"
             "public void run() { com.sun.mail.Sessions.open(); } }");
  const Finished ran = box_.shell("leakloop repeat --driver Use.java mail.jar --set witness=never");
  EXPECT_CONTAINS(ran.out,
                  "com.sun.mail.Sessions.all keeps ever more com.sun.mail.Sessions$Session.");
  EXPECT_CONTAINS(ran.out, "Likely stored at com/sun/mail/Sessions.java:5");
  EXPECT_LACKS(ran.out, "The JDK keeps");
}

TEST_F(Inference, TheHeadlineKeepsALibrarysFieldBehindACause) {
  build_jar("hooks-2.1.jar", "Hooks", R"(public class Hooks extends Thread {
      static java.lang.ref.Reference<Hooks> only;
      final java.util.List<Runnable> actions = new java.util.ArrayList<>();
      public static void onExit(Runnable action) {
        if (only == null) {
          Hooks hook = new Hooks();
          hook.setContextClassLoader(null);
          Runtime.getRuntime().addShutdownHook(hook);
          only = new java.lang.ref.WeakReference<>(hook);
        }
        only.get().actions.add(action);
      }
    })");
  first_pin({.call = "Hooks.onExit(() -> {});", .shared = {"hooks-2.1.jar"}});
  EXPECT_CONTAINS(ran_.out, "never removed. The field is Hooks.actions.");
}

constexpr const char* kBusLibrary = R"(public class Bus {
  private static final java.util.List<Object> listeners = new java.util.ArrayList<>();
  public static void subscribe(Object listener) {
    listeners.add(listener);
  }
  public static void unsubscribe(Object listener) { listeners.remove(listener); }
})";

TEST_F(Inference, TheUsersCallOfARegistryLeadsAndItsCounterpartIsNamed) {
  build_jar("bus.jar", "Bus", kBusLibrary);
  const Pin pin = first_pin({.call = "Bus.subscribe(this);", .shared = {"bus.jar"}});
  EXPECT_EQ(line_of(pin), "Bus.subscribe(this);");
  EXPECT_CONTAINS(
      pin.advice,
      "Bus.subscribe is called at src/Driver.java:6, and nothing calls Bus.unsubscribe.");
}

TEST_F(Inference, ACloseThatRemovesTheEntryIsNamed) {
  build_jar("bus.jar", "Bus", kBusLibrary);
  const Pin pin = first_pin({.call = "new Client();",
                             .members = "static class Client { Client() { Bus.subscribe(this); }\n"
                                        "void close() { Bus.unsubscribe(this); } }",
                             .shared = {"bus.jar"}});
  EXPECT_CONTAINS(pin.advice, "close() of Driver$Client removes it.");
  EXPECT_LACKS(pin.advice, "nothing calls");
}

TEST_F(Inference, ANoteOnAReplacedFilterHasItsLineAndSaysToRestoreIt) {
  const Ran ran = run_scenario(
      box_,
      scenario_for(
          box_, Driver{.call = "java.util.logging.Filter filter = record -> true;\n"
                               "if (java.util.logging.Logger.getLogger(\"\").getFilter() == null)\n"
                               "java.util.logging.Logger.getLogger(\"\").setFilter(filter);"}),
      "--set loop.iterations=10");
  EXPECT_EQ(ran.code, 0) << ran.log();
  EXPECT_CONTAINS(ran.out, "Likely installed at src/Driver.java:8");
  for (const std::string& text :
       {ran.out, box_.read("out/summary.md"), box_.read("out/report.html")})
    EXPECT_CONTAINS(text, "put that back on shutdown");
}

TEST_F(Inference, AClassTransformerIsToBeRemoved) {
  build_jar("agent.jar", "Agent",
            "public class Agent { public static java.lang.instrument.Instrumentation tool;\n"
            "public static void premain(String s, java.lang.instrument.Instrumentation i) { tool = "
            "i; } }");
  box_.shell("echo 'Premain-Class: Agent' >manifest && jar ufm agent.jar manifest");
  Driver driver{.call = "Agent.tool.addTransformer(probe);",
                .members =
                    "static class Probe implements java.lang.instrument.ClassFileTransformer {}\n"
                    "Probe probe = new Probe();",
                .shared = {"agent.jar"},
                .flags = "-javaagent:agent.jar"};
  const Pin pin = first_pin(driver);
  EXPECT_EQ(pin.headline, "The class file transformer Driver$Probe is never removed.");
  EXPECT_CONTAINS(line_of(pin), "addTransformer");
  // Version 0.1 blamed Agent.tool, and its users have accepted that fingerprint.
  box_.write("known.yaml", "- {fingerprint: 'v2:16e455874d8f298c', reason: Later.}");
  const std::string accepting = "--set loop.iterations=10 --set assert.known=known.yaml";
  EXPECT_EQ(run_scenario(box_, scenario_for(box_, driver), accepting).code, 0);

  driver.close = "Agent.tool.removeTransformer(probe);";
  EXPECT_EQ(run_scenario(box_, scenario_for(box_, driver), "--set loop.iterations=10").code, 0);
}

TEST_F(Inference, AnExceptionThatKillsABackgroundThreadIsMentioned) {
  const Ran ran = run_scenario(
      box_,
      scenario_for(
          box_,
          Driver{
              .call =
                  R"(Thread thread = new Thread(() -> { throw new IllegalStateException("no port"); }, "poller");
                                 thread.start(); thread.join();)"}),
      "--set loop.iterations=10");
  EXPECT_CONTAINS(ran.note("uncaught-exception"),
                  "\"poller\", of java.lang.IllegalStateException: no port");
}

}  // namespace
}  // namespace leakloop::test
