package leakloop.suite;

import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import org.testng.IExecutionListener;
import org.testng.IInvokedMethod;
import org.testng.IInvokedMethodListener;
import org.testng.ITestResult;

/**
 * Follows TestNG's test classes. Its releases disagree on whether a class ends before its
 * AfterClass methods or after them, so here it ends when a method of another class is about to run.
 */
public final class TestngListener implements IInvokedMethodListener, IExecutionListener {
  private static final class OpenClass {
    int runningMethods;
    boolean hasRunTests;
  }

  // TestNG may make one listener for each of its interfaces.
  private static final Map<String, OpenClass> OPEN = new HashMap<>();

  @Override
  public void beforeInvocation(IInvokedMethod method, ITestResult result) {
    String name = classOf(method);
    synchronized (OPEN) {
      endIdleClassesExcept(name);
      if (!OPEN.containsKey(name)) {
        OPEN.put(name, new OpenClass());
        Turns.begin(name);
      }
      OPEN.get(name).runningMethods++;
      OPEN.get(name).hasRunTests |= method.isTestMethod();
    }
  }

  @Override
  public void afterInvocation(IInvokedMethod method, ITestResult result) {
    synchronized (OPEN) {
      OpenClass open = OPEN.get(classOf(method));
      if (open != null) {
        open.runningMethods--;
      }
    }
  }

  @Override
  public void onExecutionStart() {}

  @Override
  public void onExecutionFinish() {
    synchronized (OPEN) {
      endIdleClassesExcept("");
    }
  }

  private static String classOf(IInvokedMethod method) {
    return method.getTestMethod().getTestClass().getName();
  }

  private static void endIdleClassesExcept(String kept) {
    for (Iterator<Map.Entry<String, OpenClass>> all = OPEN.entrySet().iterator(); all.hasNext(); ) {
      Map.Entry<String, OpenClass> each = all.next();
      if (each.getValue().runningMethods <= 0 && !each.getKey().equals(kept)) {
        Turns.end(each.getKey(), each.getValue().hasRunTests);
        all.remove();
      }
    }
  }
}
