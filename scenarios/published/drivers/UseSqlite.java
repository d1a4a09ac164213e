import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.util.Collections;
import java.util.concurrent.Callable;

class UseSqlite implements Callable<Void>, AutoCloseable {
  @Override
  public Void call() throws Exception {
    Class.forName("org.sqlite.JDBC");
    try (Connection connection = DriverManager.getConnection("jdbc:sqlite::memory:")) {
      connection.createStatement().execute("select 1");
    }
    return null;
  }

  @Override
  public void close() throws Exception {
    for (Driver each : Collections.list(DriverManager.getDrivers())) {
      if (each.getClass().getClassLoader() == getClass().getClassLoader()) {
        DriverManager.deregisterDriver(each);
      }
    }
  }
}
