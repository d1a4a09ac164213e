import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.util.concurrent.Callable;

class UseHikari implements Callable<Void>, AutoCloseable {
  private static HikariDataSource source;

  @Override
  public Void call() throws Exception {
    HikariConfig config = new HikariConfig();
    config.setDataSourceClassName("org.h2.jdbcx.JdbcDataSource");
    config.addDataSourceProperty("URL", "jdbc:h2:mem:a;DB_CLOSE_ON_EXIT=FALSE");
    config.setMaximumPoolSize(1);
    source = new HikariDataSource(config);
    source.getConnection().close();
    return null;
  }

  @Override
  public void close() throws Exception {
    source.close();
  }
}
