package leakloop.reload;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The job of `leakloop repeat`. It makes the driver once, from the JVM's own class path, and calls
 * it equally often in each iteration. It must keep nothing for a call or an iteration.
 */
final class Repeater implements Job {
  private static final int GARBAGE_BYTES = 64 << 10;

  // It is volatile so that no compiler can leave the allocation out.
  private static volatile byte[] garbage;
  private static Object justMade;

  private final Path folder;
  private final String driverName;
  private final double timeout;
  private int calls = Integer.getInteger("leakloop.calls"); // Zero until the host has picked.
  private Driver driver;

  /** Nothing else refers to the driver, so the path to what it keeps starts at this constant. */
  private static final class Holder {
    private static final Object DRIVER = justMade;

    static Object driver() {
      return DRIVER;
    }
  }

  Repeater(Path folder, String driverName, double timeout) {
    this.folder = folder;
    this.driverName = driverName;
    this.timeout = timeout;
  }

  @Override
  public void check() throws Refusal {
    driver = new Driver(driverName, Host.class.getClassLoader());
  }

  @Override
  public void prepare() throws Throwable {
    // The holder's own initializer would wrap what the driver's constructor throws.
    justMade = driver.make();
    Holder.driver();
    justMade = null;
  }

  @Override
  public void iterate(boolean isFirst) throws Throwable {
    if (calls == 0) {
      calls = CallPicker.pick(this::call, timeout);
      Files.write(folder.resolve("calls.txt"), Integer.toString(calls).getBytes(UTF_8));
    } else {
      call(calls);
    }
    // leakloop tells work from idleness by allocation, and a driver may allocate nothing.
    garbage = new byte[GARBAGE_BYTES];
    garbage = null;
  }

  private void call(int times) throws Throwable {
    for (int done = 0; done < times; done++) {
      driver.call(Holder.driver());
    }
  }
}
