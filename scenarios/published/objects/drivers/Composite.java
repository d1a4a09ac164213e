import io.vertx.core.Future;
import io.vertx.core.Promise;

/** Waits for either of two futures, of which one never completes. */
public class Composite implements Runnable {
  private final Promise<Void> never = Promise.promise();

  @Override
  public void run() {
    Future.any(never.future(), Future.succeededFuture());
  }
}
