package leakloop;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.List;

/** Has the JVM free all that it can, in pure Java. */
final class Collector {
  // Finalizers, cleaners and threads that are ending each take a collection more, and a moment.
  private static final int[] PAUSES_IN_MILLIS = {0, 10, 50, 200, 500, 1000};

  // A compiler may drop an allocation whose result goes nowhere.
  private static volatile long[] tooLarge;

  private Collector() {}

  /** Whether the referent goes once nothing but soft and weak references keep it. */
  static boolean frees(Reference<?> reference) {
    for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
      if (collector.getName().contains("Epsilon")) {
        throw Skip.because("this JVM's collector, Epsilon, never collects");
      }
    }
    // Clearing soft references takes a while, so plain collections get the first try.
    if (goesWithin(3, reference)) {
      return true;
    }
    clearSoftReferences();
    if (goesWithin(PAUSES_IN_MILLIS.length, reference)) {
      return true;
    }
    // Where System.gc() is switched off, only this collects what has been let go since.
    clearSoftReferences();
    return reference.get() == null;
  }

  private static boolean goesWithin(int rounds, Reference<?> reference) {
    for (int round = 0; round < rounds && reference.get() != null; round++) {
      pause(PAUSES_IN_MILLIS[round]);
      System.gc();
    }
    return reference.get() == null;
  }

  // A JVM clears all soft references before it would run out of memory.
  private static void clearSoftReferences() {
    Reference<Object> canary = new SoftReference<>(new Object());
    if (!reactsToOutOfMemoryError()) {
      askForMoreThanTheHeap();
    }
    if (canary.get() != null) {
      fillTheHeap();
    }
  }

  // A flag or a native agent may have the JVM dump its heap or exit.
  private static boolean reactsToOutOfMemoryError() {
    return ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .anyMatch(flag -> flag.contains("OnOutOfMemoryError") || flag.startsWith("-agentpath"));
  }

  // This uses no memory, since the request cannot be met. No array is as large as a heap of 16 GiB.
  private static void askForMoreThanTheHeap() {
    long length = Runtime.getRuntime().maxMemory() / Long.BYTES * 9 / 8;
    try {
      tooLarge = length < Integer.MAX_VALUE - 8 ? new long[(int) length] : null;
    } catch (OutOfMemoryError expected) {
      return;
    } finally {
      tooLarge = null;
    }
  }

  // The ballast is held softly too, so no OutOfMemoryError is thrown. Using the ballast keeps it
  // from going any sooner than the rest.
  private static void fillTheHeap() {
    int bytes = (int) Math.min(Runtime.getRuntime().maxMemory() / 64, 64 << 20);
    Reference<List<byte[]>> ballast = new SoftReference<>(new ArrayList<>());
    boolean isHeld = true;
    while (isHeld) {
      isHeld = addTo(ballast, new byte[bytes]);
    }
  }

  private static boolean addTo(Reference<List<byte[]>> ballast, byte[] more) {
    List<byte[]> list = ballast.get();
    return list != null && list.add(more);
  }

  static void pause(int millis) {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("The assertion was interrupted.", e);
    }
  }
}
