package leakloop.suite;

import java.io.File;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.jar.JarFile;

/**
 * Lets leakloop hear of each test class in this JVM. It does nothing else until one starts, so a
 * JVM that runs no tests is left alone.
 */
public final class Agent {
  private Agent() {}

  /** The argument is the folder that has the other jars, and leakloop's address. */
  public static void premain(String argument, Instrumentation instrumentation) {
    File folder = new File(argument);
    try {
      Turns.prepare(new File(folder, "address"));
      addListener(
          instrumentation,
          "org/junit/platform/launcher/TestExecutionListener.class",
          new File(folder, "platform.jar"));
      addListener(
          instrumentation,
          "org/testng/IInvokedMethodListener.class",
          new File(folder, "testng.jar"));
      installHooks(instrumentation, folder);
    } catch (IOException | ReflectiveOperationException | RuntimeException | LinkageError e) {
      // An agent that throws would end the JVM, and the tests must run whatever happens here.
      System.err.println("leakloop cannot follow the tests of this JVM: " + e);
    }
  }

  // A framework fails on a listener that was loaded where the framework itself cannot be seen.
  private static void addListener(Instrumentation instrumentation, String api, File jar)
      throws IOException {
    if (ClassLoader.getSystemResource(api) != null) {
      instrumentation.appendToSystemClassLoaderSearch(new JarFile(jar));
    }
  }

  // The hooks get a loader of their own. So their ASM never meets the project's, and the access to
  // the JDK that they are given is not given to the tests.
  private static void installHooks(Instrumentation instrumentation, File folder)
      throws IOException, ReflectiveOperationException {
    URL[] jars = {
      new File(folder, "hooks.jar").toURI().toURL(), new File(folder, "asm.jar").toURI().toURL()
    };
    ClassLoader apart = new URLClassLoader(jars, ClassLoader.getSystemClassLoader().getParent());
    Runnable atExit = Turns::exit;
    apart
        .loadClass("leakloop.suite.hooks.Hooks")
        .getMethod("install", Instrumentation.class, Class.class, Runnable.class)
        .invoke(null, instrumentation, Junit4.class, atExit);
  }
}
