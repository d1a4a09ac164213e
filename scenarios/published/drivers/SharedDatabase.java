import java.util.concurrent.Callable;

/** Loads the JDBC driver before any application does, as a server would. */
class SharedDatabase implements Callable<Void> {
  @Override
  public Void call() throws Exception {
    Class.forName("org.h2.Driver");
    return null;
  }
}
