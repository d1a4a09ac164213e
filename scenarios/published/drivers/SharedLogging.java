import java.util.concurrent.Callable;
import java.util.logging.Logger;

/** Sets up the JDK's logging before any application does, as a server would. */
class SharedLogging implements Callable<Void> {
  @Override
  public Void call() throws Exception {
    Logger.getLogger("").getHandlers();
    return null;
  }
}
