package leakloop;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.function.Supplier;

/**
 * Assertions that keep a fixed leak fixed. They work with JUnit 4, 5 and 6 and with TestNG. Where
 * this JVM or this system cannot tell, they skip the test and say why.
 */
public final class Leaks {
  private Leaks() {}

  /**
   * Asserts that the object which the code returns can be collected once the code has returned.
   *
   * <pre>{@code
   * assertCollectable(() -> {
   *   Shop shop = new Shop(bus);
   *   shop.close();
   *   return shop;
   * });
   * }</pre>
   */
  public static void assertCollectable(Supplier<?> code) {
    assertCollectable(weaklyHeld(code));
  }

  /** Asserts that the object behind a weak reference can be collected. */
  public static void assertCollectable(Reference<?> reference) {
    if (!Collector.frees(reference)) {
      throw Explainer.failure("The object cannot be collected.", reference);
    }
  }

  /**
   * Asserts that code can be unloaded after use, as a plugin or a web application must be. The
   * class and all that it uses are loaded anew, in a loader of their own, and it is made and run
   * once. If it is AutoCloseable, it is then closed.
   *
   * @param code a class with a constructor that takes nothing
   * @param shared the packages and classes that belong to the host, and are not loaded anew
   */
  public static void assertUnloadable(Class<? extends Runnable> code, String... shared) {
    Reference<?> loader = weaklyHeld(() -> OwnLoader.afterRunning(code, shared));
    if (Collector.frees(loader)) {
      return;
    }
    if (!Collector.frees(weaklyHeld(() -> OwnLoader.afterRunning(Idle.class)))) {
      throw Skip.because("this JVM does not unload classes, as with -Xnoclassgc");
    }
    throw Explainer.failure(code.getName() + " cannot be unloaded.", loader);
  }

  /**
   * Asserts that calling the code again and again leaves nothing behind that grows without a limit.
   * This takes some seconds, or up to two minutes if it fails. It needs the program leakloop, which
   * runs on Linux.
   */
  public static void assertLeavesNothingBehind(Runnable code) {
    Repetition.judge(code);
  }

  // The object is in no local of the caller, where an interpreter would keep it alive.
  private static Reference<?> weaklyHeld(Supplier<?> code) {
    Object object = code.get();
    if (object == null) {
      throw new IllegalArgumentException("The code returned null, which proves nothing.");
    }
    return new WeakReference<>(object);
  }

  private static final class Idle implements Runnable {
    @Override
    public void run() {}
  }
}
