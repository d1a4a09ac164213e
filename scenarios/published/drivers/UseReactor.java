import java.util.concurrent.Callable;
import reactor.core.Exceptions;

class UseReactor implements Callable<Void> {
  @Override
  public Void call() throws Exception {
    Exceptions.isCancel(new RuntimeException());
    return null;
  }
}
