package leakloop;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** One run of the program leakloop, whose output goes into a folder. */
final class Program {
  static final int PASS = 0;
  static final int LEAK = 1;

  final Process process;
  private final Path folder;

  Program(String path, Path folder, String... arguments) throws IOException {
    List<String> words = new ArrayList<>(Arrays.asList(arguments));
    words.add(0, path);
    this.folder = folder;
    process =
        new ProcessBuilder(words)
            .redirectOutput(folder.resolve("output").toFile())
            .redirectError(folder.resolve("errors").toFile())
            .start();
  }

  /** The system property leakloop.program, or else the one on the PATH; null if there is none. */
  static String find() {
    String given = System.getProperty("leakloop.program");
    if (given != null) {
      return new File(given).canExecute() ? given : null;
    }
    for (String folder : System.getenv().getOrDefault("PATH", "").split(File.pathSeparator)) {
      File file = new File(folder, "leakloop");
      if (file.isFile() && file.canExecute()) {
        return file.getPath();
      }
    }
    return null;
  }

  int awaitExit() {
    while (process.isAlive()) {
      Collector.pause(5);
    }
    return process.exitValue();
  }

  /** Its result; or its error, if it has no result. */
  String answer() throws IOException {
    String output = read("output");
    return output.isEmpty() ? read("errors") : output;
  }

  private String read(String name) throws IOException {
    return new String(Files.readAllBytes(folder.resolve(name)), UTF_8).trim();
  }

  static void delete(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
    }
  }
}
