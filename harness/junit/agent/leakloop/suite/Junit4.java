package leakloop.suite;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Map;

/**
 * JUnit 4 finds no listeners by itself, so the hooks make its runners call this class. It uses
 * reflection, since the runners may come from a loader that this class cannot see.
 */
public final class Junit4 {
  private static final Map<Object, String> RUNNING =
      Collections.synchronizedMap(new IdentityHashMap<>());

  private Junit4() {}

  /** Called when a runner starts. */
  public static void enter(Object runner) {
    try {
      ClassLoader loader = runner.getClass().getClassLoader();
      Object description =
          loader.loadClass("org.junit.runner.Runner").getMethod("getDescription").invoke(runner);
      String name = (String) call(description, "getClassName");
      if (isPartOf(name, description)) {
        RUNNING.put(runner, name);
        Turns.enter(name);
      }
    } catch (ReflectiveOperationException | RuntimeException e) {
      // The class then goes unseen, and the tests are none the worse.
    }
  }

  /** Called when a runner has finished. */
  public static void leave(Object runner) {
    String name = RUNNING.remove(runner);
    if (name != null) {
      Turns.leave(name, true);
    }
  }

  // A suite has the tests of other classes, and each of those gets a turn of its own.
  private static boolean isPartOf(String testClass, Object description)
      throws ReflectiveOperationException {
    if ((Boolean) call(description, "isTest")) {
      return ((String) call(description, "getClassName")).startsWith(testClass);
    }
    for (Object child : (Iterable<?>) call(description, "getChildren")) {
      if (!isPartOf(testClass, child)) {
        return false;
      }
    }
    return true;
  }

  private static Object call(Object description, String method)
      throws ReflectiveOperationException {
    return description.getClass().getMethod(method).invoke(description);
  }
}
