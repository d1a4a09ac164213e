import java.beans.Introspector;
import java.util.concurrent.Callable;
import org.apache.commons.beanutils.PropertyUtils;

class UseBeanUtils implements Callable<Void>, AutoCloseable {
  public static class Bean {
    public int getNumber() {
      return 1;
    }
  }

  @Override
  public Void call() throws Exception {
    PropertyUtils.getPropertyDescriptors(Bean.class);
    return null;
  }

  @Override
  public void close() throws Exception {
    Introspector.flushCaches();
  }
}
