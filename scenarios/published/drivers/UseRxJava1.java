import java.util.concurrent.Callable;
import rx.Observable;
import rx.schedulers.Schedulers;

class UseRxJava1 implements Callable<Void>, AutoCloseable {
  @Override
  public Void call() throws Exception {
    Observable.just(1).subscribeOn(Schedulers.io()).toBlocking().single();
    return null;
  }

  @Override
  public void close() throws Exception {
    if ("with".equals(System.getenv("CLEANUP"))) {
      Schedulers.shutdown();
    }
  }
}
