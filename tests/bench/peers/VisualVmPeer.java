import java.io.File;
import java.io.IOException;
import org.graalvm.visualvm.lib.jfluid.heap.Heap;
import org.graalvm.visualvm.lib.jfluid.heap.HeapFactory;
import org.graalvm.visualvm.lib.jfluid.heap.Instance;

/** Asks VisualVM's heap library what leakloop is asked: DUMP paths TYPE, or DUMP dominators. */
public final class VisualVmPeer {
  private static final int LARGEST = 25;

  private VisualVmPeer() {}

  /** Prints the classes on each path, or the largest retained sizes, one a line. */
  public static void main(String[] arguments) throws IOException {
    Heap heap = HeapFactory.createHeap(new File(arguments[0]));
    if (arguments[1].equals("paths")) {
      heap.getAllClasses().stream()
          .filter(type -> type.getName().equals(arguments[2]))
          .forEach(type -> type.getInstances().forEach(VisualVmPeer::printPath));
      return;
    }
    for (Instance large : heap.getBiggestObjectsByRetainedSize(LARGEST)) {
      System.out.println(large.getRetainedSize() + " " + large.getJavaClass().getName());
    }
  }

  private static void printPath(Instance instance) {
    StringBuilder path = new StringBuilder();
    for (Instance step = instance; step != null; step = step.getNearestGCRootPointer()) {
      path.append(step.getJavaClass().getName()).append(' ');
      if (step.isGCRoot()) {
        System.out.println(path);
        return;
      }
    }
  }
}
