import java.util.concurrent.Callable;
import org.slf4j.bridge.SLF4JBridgeHandler;

class UseJulBridge implements Callable<Void>, AutoCloseable {
  @Override
  public Void call() throws Exception {
    SLF4JBridgeHandler.install();
    return null;
  }

  @Override
  public void close() throws Exception {
    if ("with".equals(System.getenv("CLEANUP"))) {
      SLF4JBridgeHandler.uninstall();
    }
  }
}
