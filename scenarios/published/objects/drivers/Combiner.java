import io.vertx.core.net.impl.pool.CombinerExecutor;
import io.vertx.core.net.impl.pool.Task;

/** Uses an executor once and drops it, as a short-lived pool of connections does. */
public class Combiner implements Runnable {
  @Override
  public void run() {
    new CombinerExecutor<>(new Object()).submit(state -> new Nothing());
  }

  private static final class Nothing extends Task {
    @Override
    public void run() {}
  }
}
