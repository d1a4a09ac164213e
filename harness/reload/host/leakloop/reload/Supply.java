package leakloop.reload;

import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;

/** Something that a leak can use up, and how much of it a whole run may take. */
final class Supply {
  // A larger heap would hold more, but each dump of it would be slow.
  private static final long MOST_BYTES = 256 << 20;
  private static final long MOST_THREADS = 500;
  private static final long MOST_DESCRIPTORS = 2000;
  private static final long MOST_CLASSES = 50_000;

  private final LongSupplier gauge;
  private final long allowance;
  private long lastReading;

  private Supply(LongSupplier gauge, long allowance) {
    this.gauge = gauge;
    this.allowance = Math.max(1, allowance);
  }

  static List<Supply> all() {
    Runtime runtime = Runtime.getRuntime();
    LongSupplier heap = () -> runtime.totalMemory() - runtime.freeMemory();
    System.gc();
    long bytes = Math.min(MOST_BYTES, (runtime.maxMemory() - heap.getAsLong()) / 2);
    List<Supply> supplies = new ArrayList<>();
    supplies.add(new Supply(heap, bytes));
    supplies.add(new Supply(Thread::activeCount, MOST_THREADS));
    try {
      addManaged(supplies, bytes);
    } catch (NoClassDefFoundError expected) {
      // A trimmed runtime may lack the modules for management.
    }
    return supplies;
  }

  private static void addManaged(List<Supply> supplies, long bytes) {
    supplies.add(
        new Supply(ManagementFactory.getClassLoadingMXBean()::getLoadedClassCount, MOST_CLASSES));
    for (BufferPoolMXBean pool : ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class)) {
      supplies.add(new Supply(pool::getMemoryUsed, bytes));
    }
    Object system = ManagementFactory.getOperatingSystemMXBean();
    if (system instanceof UnixOperatingSystemMXBean) {
      UnixOperatingSystemMXBean unix = (UnixOperatingSystemMXBean) system;
      long free = unix.getMaxFileDescriptorCount() - unix.getOpenFileDescriptorCount();
      supplies.add(
          new Supply(unix::getOpenFileDescriptorCount, Math.min(MOST_DESCRIPTORS, free / 2)));
    }
  }

  /** Returns the part of the allowance that went since this was last asked. */
  double takeShareUsed() {
    long earlier = lastReading;
    lastReading = gauge.getAsLong();
    return (double) (lastReading - earlier) / allowance;
  }
}
