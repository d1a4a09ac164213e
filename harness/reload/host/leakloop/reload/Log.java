package leakloop.reload;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/** The host's side of harness/reload/protocol.h. An error comes after its stack trace. */
final class Log {
  // leakloop shows the last twenty lines of a log.
  private static final int MOST_LINES = 18;

  private final PrintStream out =
      new PrintStream(new FileOutputStream(FileDescriptor.out), true) {
        @Override
        public void close() {
          flush(); // A library that closes System.out must not silence the host.
        }
      };

  Log() {
    System.setOut(out);
    // Once metaspace is full, the classes that describe an error could no longer be loaded.
    traceOf(rootCauseOf(new Error()));
  }

  void say(String text) {
    out.println("\nleakloop-host: " + text.replaceAll("\\s+", " "));
  }

  void reportThrown(Throwable thrown) {
    List<String> trace = traceOf(thrown);
    print(trace);
    if (trace.size() > MOST_LINES) {
      printTop(traceOf(rootCauseOf(thrown)));
    }
    say("error: the code threw " + thrown);
  }

  void reportHang(Thread thread) {
    printStackOf(thread);
    say("error: the code hangs, or needs a longer loop.timeout");
  }

  /** Runs as a shutdown hook, and is silent if a signal ends the JVM. */
  void reportExit() {
    Thread.getAllStackTraces()
        .forEach(
            (thread, frames) -> {
              if (Arrays.toString(frames).contains("java.lang.Runtime.exit(")) {
                printStackOf(thread);
                say("error: the code called System.exit");
              }
            });
  }

  static Throwable rootCauseOf(Throwable thrown) {
    Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    Throwable cause = thrown;
    while (cause.getCause() != null && seen.add(cause)) {
      cause = cause.getCause();
    }
    return cause;
  }

  private static List<String> traceOf(Throwable thrown) {
    StringWriter text = new StringWriter();
    thrown.printStackTrace(new PrintWriter(text));
    return Arrays.asList(text.toString().split("\\R"));
  }

  private void printStackOf(Thread thread) {
    List<String> lines = new ArrayList<>();
    lines.add("The thread \"" + thread.getName() + "\" is");
    for (StackTraceElement frame : thread.getStackTrace()) {
      lines.add("\tat " + frame);
    }
    print(lines);
    if (lines.size() > MOST_LINES) {
      printTop(lines);
    }
  }

  private void printTop(List<String> lines) {
    out.println("In short:");
    print(lines.subList(0, Math.min(lines.size(), MOST_LINES - 1)));
  }

  private void print(List<String> lines) {
    out.println(String.join("\n", lines));
  }
}
