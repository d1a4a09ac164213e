package leakloop;

/** Skips a test in the way of whichever framework runs it. */
final class Skip {
  private static final String[][] EXCEPTIONS_BY_PACKAGE = {
    {"org.junit.platform.", "org.opentest4j.TestAbortedException"},
    {"org.junit.runners.", "org.junit.AssumptionViolatedException"},
    {"org.junit.internal.runners.", "org.junit.AssumptionViolatedException"},
    {"org.testng.", "org.testng.SkipException"},
  };

  private Skip() {}

  /** Outside those frameworks, the exception fails the caller, which must not pass unjudged. */
  static RuntimeException because(String cause) {
    String message = "Leaks cannot be judged here: " + cause + ".";
    RuntimeException plain = new UnsupportedOperationException(message);
    // The innermost framework counts, since JUnit's platform can run the other two.
    for (StackTraceElement frame : plain.getStackTrace()) {
      for (String[] framework : EXCEPTIONS_BY_PACKAGE) {
        if (frame.getClassName().startsWith(framework[0])) {
          return make(framework[1], message, plain);
        }
      }
    }
    return plain;
  }

  private static RuntimeException make(String type, String message, RuntimeException otherwise) {
    try {
      Class<?> exception = Thread.currentThread().getContextClassLoader().loadClass(type);
      return (RuntimeException) exception.getConstructor(String.class).newInstance(message);
    } catch (ReflectiveOperationException e) {
      return otherwise;
    }
  }
}
