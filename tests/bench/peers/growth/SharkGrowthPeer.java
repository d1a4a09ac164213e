import java.io.File;
import java.io.IOException;
import shark.CloseableHeapGraph;
import shark.HeapDiff;
import shark.HeapTraversalInput;
import shark.HprofHeapGraph;
import shark.HprofIndex;
import shark.InitialState;
import shark.JvmObjectGrowthDetectorKt;
import shark.JvmObjectGrowthReferenceMatchers;
import shark.ObjectGrowthDetector;

/** Asks Shark what grows from each dump to the next: DUMP DUMP... */
public final class SharkGrowthPeer {
  private SharkGrowthPeer() {}

  /** Prints the last step of the path to each growing object, one object a line. */
  public static void main(String[] arguments) throws IOException {
    ObjectGrowthDetector detector =
        JvmObjectGrowthDetectorKt.forJvmHeap(
            ObjectGrowthDetector.Companion,
            JvmObjectGrowthReferenceMatchers.Companion.getDefaults());
    HeapTraversalInput state = new InitialState();
    for (String dump : arguments) {
      try (CloseableHeapGraph graph =
          HprofHeapGraph.Companion.openHeapGraph(
              new File(dump), null, HprofIndex.Companion.defaultIndexedGcRootTags())) {
        state = detector.findGrowingObjects(graph, state);
      }
    }
    ((HeapDiff) state).getGrowingObjects().forEach(node -> System.out.println(node.getName()));
  }
}
