package leakloop.suite;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.nio.file.Files;

/**
 * Tells leakloop when a test class begins and ends, and waits while it measures the JVM. Once
 * leakloop is gone, the tests go on without it. harness/suite/channel.h describes the lines.
 */
public final class Turns {
  // A test may run tests of its own, and a nested class is part of the class around it.
  private static final ThreadLocal<int[]> DEPTH = ThreadLocal.withInitial(() -> new int[1]);

  // Surefire kills a JVM that takes 30 seconds to exit, and its shutdown hooks must run by then.
  private static final int MILLIS_AT_EXIT = 20_000;

  private static String[] address;
  private static Socket socket;

  private Turns() {}

  static synchronized void prepare(File addressFile) throws IOException {
    address = new String(Files.readAllBytes(addressFile.toPath()), UTF_8).split(" ");
  }

  /** Begins a class, unless this thread is inside one already. */
  static void enter(String testClass) {
    if (DEPTH.get()[0]++ == 0) {
      begin(testClass);
    }
  }

  /** The counterpart of the method enter. */
  static void leave(String testClass, boolean hasRunTests) {
    if (--DEPTH.get()[0] == 0) {
      end(testClass, hasRunTests);
    }
  }

  // This needs no answer, so a class can run while leakloop reads a dump. It cannot start during a
  // sample, since the turn that waits for that sample holds the lock.
  static void begin(String testClass) {
    tell("begin " + testClass, false);
  }

  static void end(String testClass, boolean hasRunTests) {
    tell((hasRunTests ? "end " : "skip ") + testClass, true);
  }

  static synchronized void exit() {
    if (socket != null) {
      tell("exit", true);
      address = null;
    }
  }

  private static synchronized void tell(String line, boolean awaitsAnswer) {
    if (address == null) {
      return;
    }
    try {
      if (socket == null) {
        connect();
      }
      socket.setSoTimeout(line.equals("exit") ? MILLIS_AT_EXIT : 0);
      send(line);
      if (awaitsAnswer) {
        awaitAnswer();
      }
    } catch (IOException | RuntimeException e) {
      address = null;
    }
  }

  private static void connect() throws IOException {
    socket = new Socket(Proxy.NO_PROXY);
    socket.setTcpNoDelay(true);
    InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
    socket.connect(new InetSocketAddress(loopback, Integer.parseInt(address[0])));
    send(address[1] + " " + new File("/proc/self").getCanonicalFile().getName());
    awaitAnswer();
  }

  private static void awaitAnswer() throws IOException {
    if (socket.getInputStream().read() < 0) {
      throw new EOFException();
    }
  }

  private static void send(String line) throws IOException {
    socket.getOutputStream().write((line.replace('\n', ' ') + "\n").getBytes(UTF_8));
  }
}
