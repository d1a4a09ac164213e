import ch.qos.logback.classic.LoggerContext;
import java.util.concurrent.Callable;
import org.apache.logging.log4j.LogManager;
import org.slf4j.LoggerFactory;

class UseLog4jBridge implements Callable<Void>, AutoCloseable {
  @Override
  public Void call() throws Exception {
    LogManager.getLogger("a").atError().log("hello");
    return null;
  }

  @Override
  public void close() throws Exception {
    ((LoggerContext) LoggerFactory.getILoggerFactory()).stop();
  }
}
