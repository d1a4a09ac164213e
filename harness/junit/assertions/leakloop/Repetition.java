package leakloop;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Has {@code leakloop run} judge this very JVM. Each of its iterations makes a file, and waits
 * until this class has called the code some times and deleted it.
 */
final class Repetition {
  private static final long NANOS_OF_AN_ITERATION = 20_000_000;
  private static final int MOST_CALLS = 100;

  private Repetition() {}

  // Two at once would each see what the other leaves behind.
  static synchronized void judge(Runnable code) {
    String path = Program.find();
    if (path == null) {
      throw Skip.because(
          "the program leakloop is not on the PATH, nor named by -Dleakloop.program");
    }
    try {
      Path folder = Files.createTempDirectory("leakloop-");
      try {
        judge(code, path, folder);
      } finally {
        Program.delete(folder);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void judge(Runnable code, String path, Path folder) throws IOException {
    int calls = callsOfAnIteration(code);
    String scenario = Files.write(folder.resolve("calls.yaml"), scenario()).toString();
    String out = folder.resolve("run").toString();
    File request = folder.resolve("run/request").toFile();
    Program program = new Program(path, folder, "run", scenario, "--out", out);
    try {
      while (program.process.isAlive()) {
        if (request.exists()) {
          for (int call = 0; call < calls; call++) {
            code.run();
          }
          Files.delete(request.toPath());
        }
        Collector.pause(2);
      }
    } finally {
      program.process.destroy();
      program.awaitExit();
    }
    if (program.awaitExit() == Program.LEAK) {
      throw new AssertionError(
          "The code leaves something behind. An iteration is "
              + calls
              + (calls == 1 ? " call.\n" : " calls.\n")
              + program.answer());
    }
    if (program.awaitExit() != Program.PASS) {
      throw Skip.because("leakloop reached no verdict.\n" + program.answer());
    }
  }

  // The first call may set much up, so it is not timed.
  private static int callsOfAnIteration(Runnable code) {
    code.run();
    long start = System.nanoTime();
    int calls = 0;
    do {
      code.run();
      calls++;
    } while (calls < MOST_CALLS && System.nanoTime() - start < NANOS_OF_AN_ITERATION);
    return calls;
  }

  // The code is known to be called, so a JVM that hardly allocates is no sign of a loop that fails.
  private static byte[] scenario() throws IOException {
    String request = "\"$LEAKLOOP_OUT/request\"";
    return String.join(
            "\n",
            "dir: '" + System.getProperty("user.dir").replace("'", "''") + "'",
            "target: {pid: " + new File("/proc/self").getCanonicalFile().getName() + "}",
            "loop:",
            "  run: touch " + request + "; while [ -e " + request + " ]; do sleep 0.01; done",
            "  stop_on_leak: true",
            "assert: {allow_idle: true}")
        .getBytes(UTF_8);
  }
}
