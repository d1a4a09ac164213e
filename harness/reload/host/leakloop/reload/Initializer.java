package leakloop.reload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;

import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Stands in for a driver: it initializes each class of some jars, and makes their providers. */
final class Initializer {
  private static final int MOST_FAILURES_SHOWN = 3;

  private final ClassLoader loader;
  private final Set<String> classes = new TreeSet<>();
  private final Set<String> providers = new TreeSet<>();
  private final Map<String, String> failures = new TreeMap<>();

  Initializer(List<File> jars, ClassLoader loader) throws IOException {
    this.loader = loader;
    for (File jar : jars) {
      if (jar.isDirectory()) {
        list(jar.toPath().toRealPath());
        continue;
      }
      try (FileSystem content = FileSystems.newFileSystem(jar.toPath(), (ClassLoader) null)) {
        list(content.getPath("/"));
      }
    }
  }

  private void list(Path root) throws IOException {
    try (Stream<Path> files = Files.walk(root)) {
      for (Path file : files.filter(Files::isRegularFile).collect(toList())) {
        String name = root.relativize(file).toString();
        if (name.endsWith(".class") && !name.matches("\\w+-INF/.*|.*(module|package)-info.class")) {
          classes.add(name.substring(0, name.lastIndexOf('.')).replace('/', '.'));
        } else if (name.matches("META-INF/services/[^/]+")) {
          listProviders(new String(Files.readAllBytes(file), UTF_8));
        }
      }
    }
  }

  private void listProviders(String text) {
    for (String line : text.split("\\R")) {
      String name = line.replaceFirst("#.*", "").trim();
      if (name.matches("[\\p{L}\\d_$.]+")) {
        providers.add(name);
      }
    }
  }

  /** Refuses jars with which a run would prove nothing. Runs none of their code. */
  void check() throws Refusal {
    String why = "they hold no class outside of META-INF, WEB-INF or BOOT-INF";
    for (String name : classes) {
      try {
        if (Class.forName(name, false, loader).getClassLoader() == loader) {
          return;
        }
        why = name + " is on the host's side too, which comes first";
      } catch (ClassNotFoundException | LinkageError | SecurityException unfit) {
        why = unfit.toString();
      }
    }
    throw new Refusal("no class of the jars can be loaded: " + why);
  }

  void initializeAll() {
    for (String name : classes) {
      attempt(name, false);
    }
    for (String name : providers) {
      attempt(name, true);
    }
    if (failures.keySet().containsAll(classes)) {
      String first = describeFailures().get(0);
      throw new IllegalStateException("no class could be initialized: " + first);
    }
  }

  private void attempt(String name, boolean makesInstance) {
    try {
      Class<?> type = Class.forName(name, true, loader);
      if (makesInstance) {
        type.getConstructor().newInstance();
      }
    } catch (OutOfMemoryError fatal) {
      throw fatal;
    } catch (Throwable thrown) {
      failures.putIfAbsent(name, Log.rootCauseOf(thrown).toString().replaceAll("(?s)\\R.*", ""));
    }
  }

  private List<String> describeFailures() {
    List<String> lines = new ArrayList<>();
    failures.forEach((name, why) -> lines.add(name + " (" + why + ")"));
    return lines;
  }

  /** Writes the text of leakloop's note, and the whole list of failures. */
  void writeAccount(Path folder) throws IOException {
    String account =
        "Without a driver, only initialization was tried: of "
            + countOf(classes.size(), "class", "classes")
            + " and "
            + countOf(providers.size(), "service provider", "service providers")
            + ". A leak that needs the library to be used stays unseen.";
    List<String> lines = describeFailures();
    if (!lines.isEmpty()) {
      Files.write(folder.resolve("failures.txt"), lines, UTF_8);
      List<String> shown = lines.subList(0, Math.min(lines.size(), MOST_FAILURES_SHOWN));
      account += " " + lines.size() + " failed: " + String.join(", ", shown) + ".";
      if (shown.size() < lines.size()) {
        account += " All are in " + folder.getFileName() + "/failures.txt.";
      }
    }
    Files.write(folder.resolve("initialization.txt"), account.getBytes(UTF_8));
  }

  private static String countOf(int count, String one, String several) {
    return count + " " + (count == 1 ? one : several);
  }
}
