import java.io.File;
import java.io.IOException;
import org.graalvm.visualvm.lib.jfluid.heap.Heap;
import org.graalvm.visualvm.lib.jfluid.heap.HeapFactory;
import org.graalvm.visualvm.lib.jfluid.heap.Instance;
import org.graalvm.visualvm.lib.jfluid.heap.JavaClass;

/** Asks VisualVM's heap library what leakloop is asked: DUMP paths TYPE, or DUMP dominators N. */
public final class VisualVmPeer {
  private VisualVmPeer() {}

  /** Prints one line for each object. */
  public static void main(String[] arguments) throws IOException {
    Heap heap = HeapFactory.createHeap(new File(arguments[0]));
    if (arguments[1].equals("dominators")) {
      for (Instance big : heap.getBiggestObjectsByRetainedSize(Integer.parseInt(arguments[2]))) {
        System.out.printf("%d %s @ 0x%x%n", big.getRetainedSize(), name(big), big.getInstanceId());
      }
      return;
    }
    for (JavaClass type : heap.getAllClasses()) {
      if (type.getName().equals(arguments[2])) {
        type.getInstances().forEach(VisualVmPeer::printPath);
      }
    }
  }

  private static String name(Instance instance) {
    return instance.getJavaClass().getName();
  }

  private static void printPath(Instance instance) {
    StringBuilder path = new StringBuilder();
    int length = 0;
    Instance step = instance;
    while (step != null && !step.isGCRoot()) {
      step = step.getNearestGCRootPointer();
      if (step != null && length++ < 8) {
        path.append(" <- ").append(name(step));
      }
    }
    String held = step == null ? "unreachable" : "held";
    System.out.printf("%s 0x%x %d%s%n", held, instance.getInstanceId(), length, path);
  }
}
