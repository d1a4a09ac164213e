import io.netty.util.concurrent.FastThreadLocal;
import java.util.concurrent.Callable;

class UseNetty implements Callable<Void>, AutoCloseable {
  private static final FastThreadLocal<String> NAME = new FastThreadLocal<>();

  @Override
  public Void call() throws Exception {
    NAME.set("x");
    return null;
  }

  @Override
  public void close() throws Exception {
    if ("with".equals(System.getenv("CLEANUP"))) {
      FastThreadLocal.removeAll();
    }
  }
}
