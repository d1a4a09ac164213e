package leakloop.reload;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The job of `leakloop reload`. It does what a server does for a deployment: it loads the code in a
 * fresh loader, runs it with the context loader set, and closes the loader.
 *
 * <p>It must hold no loader itself. So whatever comes from one stays in local variables.
 */
final class Reloader implements Job {
  private final Path folder;
  private final String driver;
  private final String sharedDriver = System.getProperty("leakloop.shared_driver");
  private final List<File> jars;
  private final List<File> others;

  Reloader(Path folder, String driver) throws IOException {
    this.folder = folder;
    this.driver = driver;
    jars = readClassPath("jars.txt");
    others = readClassPath("others.txt");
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

  @Override
  public void check() throws IOException, Refusal {
    try (URLClassLoader loader = newLoader()) {
      if (driver.isEmpty()) {
        new Initializer(jars, loader).check();
      } else {
        new Driver(driver, loader);
      }
    }
    if (!sharedDriver.isEmpty()) {
      new Driver(sharedDriver, Host.class.getClassLoader());
    }
  }

  @Override
  public void prepare() throws Throwable {
    if (!sharedDriver.isEmpty()) {
      Driver once = new Driver(sharedDriver, Host.class.getClassLoader());
      once.call(once.make());
    }
  }

  @Override
  public void iterate(boolean isFirst) throws Throwable {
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
}
