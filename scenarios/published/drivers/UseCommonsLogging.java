import java.util.concurrent.Callable;
import org.apache.commons.logging.LogFactory;

class UseCommonsLogging implements Callable<Void> {
  @Override
  public Void call() throws Exception {
    LogFactory.getLog("app").debug("hello");
    return null;
  }
}
