import com.google.common.collect.MapMaker;
import java.util.Map;
import java.util.concurrent.Callable;

class UseGuava implements Callable<Void>, AutoCloseable {
  private static final Map<Object, Object> MAP = new MapMaker().weakKeys().makeMap();

  @Override
  public Void call() throws Exception {
    MAP.put(this, "x");
    return null;
  }

  @Override
  public void close() throws Exception {
    MAP.clear();
  }
}
