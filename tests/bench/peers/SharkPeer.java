import java.io.File;
import java.util.List;
import shark.FilteringLeakingObjectFinder;
import shark.HeapAnalysisSuccess;
import shark.HeapAnalyzer;
import shark.HeapObject;
import shark.LeakTrace;
import shark.MetadataExtractor;
import shark.OnAnalysisProgressListener;

/** Asks Shark for the paths to the instances of a class, with retained sizes: DUMP TYPE. */
public final class SharkPeer {
  private SharkPeer() {}

  /** Prints the classes on each path, one path a line. */
  @SuppressWarnings("deprecation") // Its other entry point needs Kotlin's default arguments.
  public static void main(String[] arguments) {
    FilteringLeakingObjectFinder.LeakingObjectFilter isWanted =
        object ->
            object instanceof HeapObject.HeapInstance instance
                && instance.getInstanceClassName().equals(arguments[1]);
    HeapAnalysisSuccess analysis =
        (HeapAnalysisSuccess)
            new HeapAnalyzer(OnAnalysisProgressListener.Companion.getNO_OP())
                .analyze(
                    new File(arguments[0]),
                    new FilteringLeakingObjectFinder(List.of(isWanted)),
                    List.of(),
                    true,
                    List.of(),
                    MetadataExtractor.Companion.getNO_OP(),
                    null);
    analysis.getApplicationLeaks().forEach(leak -> leak.getLeakTraces().forEach(SharkPeer::print));
  }

  private static void print(LeakTrace trace) {
    StringBuilder path = new StringBuilder();
    trace
        .getReferencePath()
        .forEach(step -> path.append(step.getOriginObject().getClassName()).append(' '));
    System.out.println(path + trace.getLeakingObject().getClassName());
  }
}
