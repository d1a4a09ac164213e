package leakloop;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.management.JMException;
import javax.management.ObjectName;

/** Says what keeps an object alive, by having leakloop read a dump. */
final class Explainer {
  // `leakloop analyze` looks for this field in a dump, and explains what it refers to.
  private static volatile Reference<?> asserted;

  private Explainer() {}

  static synchronized AssertionError failure(String fact, Reference<?> reference) {
    try {
      // Only its owner can enter this folder, which matters since a dump holds secrets.
      Path folder = Files.createTempDirectory("leakloop-");
      String dump = folder.resolve("heap.hprof").toString();
      asserted = copyOf(reference);
      dumpHeap(dump);
      String path = Program.find();
      if (path != null) {
        Program program = new Program(path, folder, "analyze", dump);
        if (program.awaitExit() == Program.LEAK) {
          String finding = program.answer();
          Program.delete(folder);
          return new AssertionError(fact + "\n" + finding);
        }
      }
      return new AssertionError(
          fact + " This names what holds it, and the line:\n  leakloop analyze '" + dump + "'");
    } catch (IOException | JMException | RuntimeException e) {
      return new AssertionError(fact + " No heap dump could be taken to say why: " + e, e);
    } finally {
      asserted = null;
    }
  }

  private static Reference<?> copyOf(Reference<?> reference) {
    return new WeakReference<>(reference.get());
  }

  private static void dumpHeap(String file) throws JMException {
    ManagementFactory.getPlatformMBeanServer()
        .invoke(
            new ObjectName("com.sun.management:type=HotSpotDiagnostic"),
            "dumpHeap",
            new Object[] {file, true},
            new String[] {String.class.getName(), boolean.class.getName()});
  }
}
