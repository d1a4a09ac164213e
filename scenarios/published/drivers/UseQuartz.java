import java.util.Properties;
import java.util.concurrent.Callable;
import org.quartz.Scheduler;
import org.quartz.impl.StdSchedulerFactory;

/** Starts a scheduler with three workers. */
public class UseQuartz implements Callable<Object>, AutoCloseable {
  private Scheduler scheduler;

  @Override
  public Object call() throws Exception {
    Properties settings = new Properties();
    settings.put("org.quartz.threadPool.threadCount", "3");
    settings.put("org.quartz.scheduler.skipUpdateCheck", "true");
    scheduler = new StdSchedulerFactory(settings).getScheduler();
    scheduler.start();
    return null;
  }

  @Override
  public void close() throws Exception {
    if ("yes".equals(System.getenv("CLEANS_UP"))) {
      scheduler.shutdown(true);
    }
  }
}
