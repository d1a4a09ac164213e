package com.acme;

/** Keeps its state in a ThreadLocal, on a thread of the daemon that outlives the build. */
public final class Tool {
  private static final ThreadLocal<Tool> CURRENT = new ThreadLocal<>();

  private Tool() {}

  /** Leaves its state behind unless it cleans up. */
  public static void run(boolean cleansUp) {
    CURRENT.set(new Tool());
    if (cleansUp) {
      CURRENT.remove();
    }
  }
}
