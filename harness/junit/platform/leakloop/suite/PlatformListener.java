package leakloop.suite;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;

/** Follows the test classes of JUnit 5 and 6, and of the other engines of their platform. */
public final class PlatformListener implements TestExecutionListener {
  private final AtomicLong tests = new AtomicLong();
  private final Map<String, Long> testsBeforeClass = new ConcurrentHashMap<>();

  @Override
  public void executionStarted(TestIdentifier identifier) {
    Optional<String> name = classOf(identifier);
    if (name.isPresent()) {
      testsBeforeClass.put(identifier.getUniqueId(), tests.get());
      Turns.enter(name.get());
    }
    if (identifier.isTest()) {
      tests.incrementAndGet();
    }
  }

  @Override
  public void executionFinished(TestIdentifier identifier, TestExecutionResult result) {
    Long before = testsBeforeClass.remove(identifier.getUniqueId());
    if (before != null) {
      Turns.leave(classOf(identifier).get(), tests.get() > before);
    }
  }

  // The classes of a suite get their own turns, and JUnit 4 and TestNG report theirs themselves.
  private static Optional<String> classOf(TestIdentifier identifier) {
    String id = identifier.getUniqueId();
    if (id.startsWith("[suite:", id.lastIndexOf("/[") + 1)
        || id.contains("[engine:junit-vintage]")
        || id.contains("[engine:testng]")) {
      return Optional.empty();
    }
    return identifier
        .getSource()
        .filter(ClassSource.class::isInstance)
        .map(source -> ((ClassSource) source).getClassName());
  }
}
