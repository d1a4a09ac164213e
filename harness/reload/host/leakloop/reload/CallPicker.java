package leakloop.reload;

import java.util.List;

/**
 * Picks the number of calls for an iteration, by trying the driver in rounds that double. Many
 * calls show a small leak, and few keep a large one from ending the JVM before its verdict.
 */
final class CallPicker {
  private static final int[] ROUND_NUMBERS = {1000, 500, 300, 200, 100, 50, 30, 20, 10, 5, 3, 2};
  private static final double SECONDS_AN_ITERATION = 0.05;
  private static final int ITERATIONS_TO_LAST = 250;
  private static final int LARGEST_ROUND = 2048;
  private static final double SECONDS_TO_TRY = 0.7;
  // The rounds double, so together they use up at most a quarter of a supply.
  private static final double MOST_SHARE_OF_A_ROUND = 1.0 / 16;

  interface Calls {
    void make(int times) throws Throwable;
  }

  private CallPicker() {}

  /** Takes well under `timeout` seconds, unless a single call comes near that. */
  static int pick(Calls calls, double timeout) throws Throwable {
    // The first call loads and initializes, so it says little about the others.
    if (secondsFor(calls, 1) > timeout / 4) {
      return 1;
    }
    List<Supply> supplies = Supply.all();
    takeLargestShare(supplies);
    double secondsLeft = Math.min(SECONDS_TO_TRY, timeout / 8);
    double leastSecondsPerCall = Double.MAX_VALUE;
    for (int round = 1; ; round *= 2) {
      double seconds = secondsFor(calls, round);
      secondsLeft -= seconds;
      leastSecondsPerCall = Math.min(leastSecondsPerCall, seconds / round);
      double share = takeLargestShare(supplies);
      if (round == LARGEST_ROUND || secondsLeft <= 0 || share > MOST_SHARE_OF_A_ROUND) {
        // Only the last round's share counts, since pools and caches fill in the earlier ones.
        double affordable = round / (share * ITERATIONS_TO_LAST);
        return roundedDown(Math.min(SECONDS_AN_ITERATION / leastSecondsPerCall, affordable));
      }
    }
  }

  private static double secondsFor(Calls calls, int times) throws Throwable {
    long start = System.nanoTime();
    calls.make(times);
    return (System.nanoTime() - start) / 1e9;
  }

  private static double takeLargestShare(List<Supply> supplies) {
    System.gc();
    double largest = 0;
    for (Supply supply : supplies) {
      largest = Math.max(largest, supply.takeShareUsed());
    }
    return largest;
  }

  private static int roundedDown(double calls) {
    for (int number : ROUND_NUMBERS) {
      if (number <= calls) {
        return number;
      }
    }
    return 1;
  }
}
