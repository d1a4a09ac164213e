import io.reactivex.Single;
import io.reactivex.schedulers.Schedulers;
import java.util.concurrent.Callable;

class UseRxJava2 implements Callable<Void>, AutoCloseable {
  @Override
  public Void call() throws Exception {
    Single.just(1).subscribeOn(Schedulers.single()).blockingGet();
    return null;
  }

  @Override
  public void close() throws Exception {
    if ("with".equals(System.getenv("CLEANUP"))) {
      Schedulers.shutdown();
    }
  }
}
