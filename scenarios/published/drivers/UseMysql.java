import com.mysql.cj.jdbc.AbandonedConnectionCleanupThread;
import java.sql.Driver;
import java.sql.DriverManager;
import java.util.Collections;
import java.util.concurrent.Callable;

class UseMysql implements Callable<Void>, AutoCloseable {
  @Override
  public Void call() throws Exception {
    Class.forName("com.mysql.cj.jdbc.Driver");
    Class.forName(AbandonedConnectionCleanupThread.class.getName()); // As a connection would.
    return null;
  }

  @Override
  public void close() throws Exception {
    for (Driver each : Collections.list(DriverManager.getDrivers())) {
      if (each.getClass().getClassLoader() == getClass().getClassLoader()) {
        DriverManager.deregisterDriver(each);
      }
    }
    if ("with".equals(System.getenv("CLEANUP"))) {
      AbandonedConnectionCleanupThread.checkedShutdown();
    }
  }
}
