package leakloop.reload;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * The host of `leakloop reload` and `leakloop repeat`. For each line of its input it does one
 * iteration of its job, on a pool thread that lasts.
 *
 * <p>It must hold nothing of the user's code. So whatever comes from that, an exception too, stays
 * in the local variables of the task that made it.
 */
public final class Host {
  private static volatile byte[] garbage;

  private final Path folder = Paths.get(System.getProperty("leakloop.folder"));
  private final double timeout = Double.parseDouble(System.getProperty("leakloop.timeout"));
  private final Job job;
  private final Log log = new Log();
  private Thread worker;
  private final ThreadPoolExecutor pool =
      new ThreadPoolExecutor(
          1, 1, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>(),
          task -> worker = new Thread(task, "leakloop-worker"));

  private Host() throws IOException {
    String driver = System.getProperty("leakloop.driver");
    boolean repeats = System.getProperty("leakloop.job").equals("repeat");
    job = repeats ? new Repeater(folder, driver, timeout) : new Reloader(folder, driver);
  }

  /** Takes its settings from the system properties that leakloop gives it. */
  public static void main(String[] arguments) throws Exception {
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    System.setIn(new ByteArrayInputStream(new byte[0])); // The library must not take a request.
    Host host = new Host();
    if (host.start()) {
      for (int iteration = 1; requests.readLine() != null; iteration++) {
        host.iterate(iteration);
      }
    }
    Runtime.getRuntime().halt(1);
  }

  private boolean start() throws Exception {
    // A thread keeps the loaders of the code that starts it, so it is started before any other.
    pool.prestartAllCoreThreads();
    Runtime.getRuntime().addShutdownHook(new Thread(log::reportExit));
    try {
      job.check();
    } catch (Refusal refusal) {
      Files.write(folder.resolve("refusal.txt"), refusal.getMessage().getBytes(UTF_8));
      return false;
    }
    if (!perform(job::prepare)) {
      return false;
    }
    log.say("ready");
    return true;
  }

  private void iterate(int iteration) throws Exception {
    if (folder.resolve("stir").toFile().delete()) {
      perform(Host::allocateGarbage);
    }
    if (perform(() -> job.iterate(iteration == 1))) {
      log.say("finished iteration " + iteration);
    }
  }

  // A thread reports its allocations to the witness only after a gap of at most 10 MiB.
  private static void allocateGarbage() {
    for (int kibibytes = 0; kibibytes < 12 << 10; kibibytes += 4) {
      garbage = new byte[4 << 10];
    }
  }

  private interface Work {
    void run() throws Throwable;
  }

  /** Does the work on the pool's thread. If it fails, this logs why and returns false. */
  private boolean perform(Work work) throws Exception {
    Callable<Boolean> guarded =
        () -> {
          try {
            work.run();
            return true;
          } catch (Throwable thrown) {
            log.reportThrown(thrown);
            return false;
          }
        };
    Future<Boolean> outcome = pool.submit(guarded);
    try {
      return outcome.get((long) (timeout * 1000), TimeUnit.MILLISECONDS);
    } catch (TimeoutException late) {
      log.reportHang(worker);
      return false;
    }
  }
}
