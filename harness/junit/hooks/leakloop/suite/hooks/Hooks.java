package leakloop.suite.hooks;

import java.lang.instrument.Instrumentation;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Collections;
import java.util.Map;
import java.util.Set;

/** Hooks into JUnit 4's runners and into the JVM's exit, neither of which has a way to do so. */
public final class Hooks {
  // The JDK runs all of an application's shutdown hooks from this slot of its own table.
  private static final int SLOT_OF_APPLICATION = 1;

  private Hooks() {}

  /** The runners will call the static methods enter and leave of the listener. */
  public static void install(Instrumentation instrumentation, Class<?> listener, Runnable atExit) {
    instrumentation.addTransformer(new RunnerRewriter(listener));
    Runtime.getRuntime().addShutdownHook(new Thread(atExit, "leakloop"));
    try {
      runBeforeOtherHooks(instrumentation, atExit);
    } catch (ReflectiveOperationException | RuntimeException e) {
      // The plain hook then serves, beside the others.
    }
  }

  // Shutdown hooks all start at once. Those of Spring, for one, close the very contexts that the
  // tests have left open, and would do so while leakloop looks for them.
  private static void runBeforeOtherHooks(Instrumentation instrumentation, Runnable atExit)
      throws ReflectiveOperationException {
    if (!System.getProperty("java.specification.version").startsWith("1.")) {
      openJavaLang(instrumentation);
    }
    Field table = Class.forName("java.lang.Shutdown").getDeclaredField("hooks");
    table.setAccessible(true);
    Runnable[] slots = (Runnable[]) table.get(null);
    Runnable others = slots[SLOT_OF_APPLICATION];
    slots[SLOT_OF_APPLICATION] =
        () -> {
          try {
            atExit.run();
          } finally {
            others.run();
          }
        };
  }

  // This is compiled for Java 8, which has no modules.
  private static void openJavaLang(Instrumentation instrumentation)
      throws ReflectiveOperationException {
    Method moduleOf = Class.class.getMethod("getModule");
    Set<?> none = Collections.emptySet();
    Map<?, ?> opens =
        Collections.singletonMap("java.lang", Collections.singleton(moduleOf.invoke(Hooks.class)));
    Instrumentation.class
        .getMethod(
            "redefineModule",
            moduleOf.getReturnType(),
            Set.class,
            Map.class,
            Map.class,
            Set.class,
            Map.class)
        .invoke(
            instrumentation,
            moduleOf.invoke(Object.class),
            none,
            Collections.emptyMap(),
            opens,
            none,
            Collections.emptyMap());
  }
}
