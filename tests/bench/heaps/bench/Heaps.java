package bench;

import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Fills the heap, leaks loaders and dumps itself: SHAPE COUNT FILE... */
public final class Heaps {
  private static final int LOADERS = 40;
  private static final int CHAIN_LENGTH = 5000;
  private static final int ARRAY_LENGTH = 1 << 17;
  private static final Random random = new Random(1);

  private static Object filling;
  private static Link chain;

  private Heaps() {}

  /** SHAPE is "linked" or "chained", with COUNT objects, or "arrays", with COUNT of 1 MiB. */
  public static void main(String[] arguments) throws Exception {
    int count = Integer.parseInt(arguments[1]);
    switch (arguments[0]) {
      case "linked":
        filling = linked(count);
        break;
      case "chained":
        filling = chained(count);
        break;
      default:
        filling = arrays(count);
    }
    leakLoaders();
    for (String file : List.of(arguments).subList(2, arguments.length)) {
      dump(file);
    }
  }

  static void dump(String file) throws Exception {
    String pid = Long.toString(ProcessHandle.current().pid());
    List<String> command = new ArrayList<>(List.of("jcmd", pid, "GC.heap_dump", '"' + file + '"'));
    if (file.endsWith(".gz")) {
      command.add("-gz=1");
    }
    new ProcessBuilder(command).inheritIO().start().waitFor();
  }

  // A ring in random order keeps every node alive, and no array gives a search a short cut.
  private static Node linked(int count) {
    Node[] nodes = new Node[count];
    for (int index = 0; index < count; index++) {
      int other = random.nextInt(index + 1);
      nodes[index] = nodes[other];
      nodes[other] = new Node();
    }
    for (int index = 0; index < count; index++) {
      nodes[index].next = nodes[(index + 1) % count];
      nodes[index].other = nodes[random.nextInt(count)];
    }
    return nodes[0];
  }

  // Links lead only to older nodes, so the shortest paths say little about dominators.
  private static Node chained(int count) {
    Node[] nodes = new Node[count];
    nodes[0] = new Node();
    for (int index = 1; index < count; index++) {
      nodes[index] = new Node();
      nodes[index].next = nodes[index - 1];
      nodes[index].other = nodes[random.nextInt(index)];
    }
    return nodes[count - 1];
  }

  private static long[][] arrays(int count) {
    long[][] arrays = new long[count][];
    for (int index = 0; index < count; index++) {
      arrays[index] = random.longs(ARRAY_LENGTH, 0, 1000).toArray();
    }
    return arrays;
  }

  private static void leakLoaders() throws Exception {
    URL classes = Heaps.class.getProtectionDomain().getCodeSource().getLocation();
    for (int index = 0; index < LOADERS; index++) {
      try (PluginLoader loader = new PluginLoader(classes)) {
        Object plugin = loader.loadClass("bench.Heaps$Plugin").getConstructor().newInstance();
        chain = new Link(chain, plugin);
      }
    }
    for (int index = 0; index < CHAIN_LENGTH; index++) {
      chain = new Link(chain, null);
    }
  }

  /** What each leaked loader defines. */
  public static final class Plugin {}

  private static final class PluginLoader extends URLClassLoader {
    PluginLoader(URL classes) {
      super(new URL[] {classes}, null);
    }
  }

  private static final class Node {
    private Node next;
    private Node other;
    private long value;
  }

  private record Link(Link next, Object plugin) {}
}
