package leakloop.reload;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * The host of `leakloop reload`. For each line of its input it does what a server does for a
 * deployment: it loads the code in a fresh loader, runs it on a lasting pool thread whose context
 * loader is set, and closes the loader.
 *
 * <p>It must hold no loader itself. So whatever comes from one, an exception too, stays in the
 * local variables of the task that made it.
 */
public final class Host {
  private final Path folder = Paths.get(System.getProperty("leakloop.folder"));
  private final String driver = System.getProperty("leakloop.driver");
  private final String sharedDriver = System.getProperty("leakloop.shared_driver");
  private final double timeout = Double.parseDouble(System.getProperty("leakloop.timeout"));
  private final List<File> jars = readClassPath("jars.txt");
  private final List<File> others = readClassPath("others.txt");
  private final Log log = new Log();
  private Thread worker;
  private final ThreadPoolExecutor pool =
      new ThreadPoolExecutor(
          1, 1, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>(),
          task -> worker = new Thread(task, "leakloop-worker"));

  private Host() throws IOException {}

  /** Takes its settings from the system properties that leakloop gives it. */
  public static void main(String[] arguments) throws Exception {
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    System.setIn(new ByteArrayInputStream(new byte[0])); // The library must not take a request.
    Host host = new Host();
    if (host.start()) {
      for (int generation = 1; requests.readLine() != null; generation++) {
        host.reload(generation);
      }
    }
    Runtime.getRuntime().halt(1);
  }

  private List<File> readClassPath(String name) throws IOException {
    List<File> files = new ArrayList<>();
    for (String path : new String(Files.readAllBytes(folder.resolve(name)), UTF_8).split(":")) {
      if (!path.isEmpty()) {
        files.add(new File(path));
      }
    }
    return files;
  }

  private boolean start() throws Exception {
    // A thread keeps the loaders of the code that starts it, so it is started before any other.
    pool.prestartAllCoreThreads();
    Runtime.getRuntime().addShutdownHook(new Thread(log::reportExit));
    try (URLClassLoader loader = newLoader()) {
      if (driver.isEmpty()) {
        new Initializer(jars, loader).check();
      } else {
        new Driver(driver, loader);
      }
      if (!sharedDriver.isEmpty()) {
        Driver once = new Driver(sharedDriver, Host.class.getClassLoader());
        if (!perform(once::use)) {
          return false;
        }
      }
    } catch (Refusal refusal) {
      Files.write(folder.resolve("refusal.txt"), refusal.getMessage().getBytes(UTF_8));
      return false;
    }
    log.say("ready");
    return true;
  }

  private URLClassLoader newLoader() throws IOException {
    List<URL> urls = new ArrayList<>();
    for (File file : jars) {
      urls.add(file.toURI().toURL());
    }
    for (File file : others) {
      urls.add(file.toURI().toURL());
    }
    return new URLClassLoader(urls.toArray(new URL[0]), Host.class.getClassLoader());
  }

  private void reload(int generation) throws Exception {
    if (perform(() -> useInFreshLoader(generation == 1))) {
      log.say("closed generation " + generation);
    }
  }

  private void useInFreshLoader(boolean isFirst) throws Throwable {
    try (URLClassLoader loader = newLoader()) {
      Thread.currentThread().setContextClassLoader(loader);
      if (driver.isEmpty()) {
        Initializer initializer = new Initializer(jars, loader);
        initializer.initializeAll();
        if (isFirst) {
          initializer.writeAccount(folder);
        }
      } else {
        new Driver(driver, loader).useAndShutDown();
      }
    } finally {
      Thread.currentThread().setContextClassLoader(Host.class.getClassLoader());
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
