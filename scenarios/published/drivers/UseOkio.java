import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import okio.AsyncTimeout;

class UseOkio implements Callable<Void> {
  @Override
  public Void call() throws Exception {
    AsyncTimeout timeout = new AsyncTimeout();
    timeout.timeout(1, TimeUnit.SECONDS);
    timeout.enter();
    timeout.exit();
    return null;
  }
}
