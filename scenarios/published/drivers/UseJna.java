import com.sun.jna.Memory;
import java.util.concurrent.Callable;

class UseJna implements Callable<Void> {
  @Override
  public Void call() throws Exception {
    try (Memory memory = new Memory(16)) {
      memory.setInt(0, 1);
    }
    return null;
  }
}
