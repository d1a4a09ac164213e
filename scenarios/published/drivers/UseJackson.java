import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.type.TypeFactory;
import java.util.concurrent.Callable;

class UseJackson implements Callable<Void>, AutoCloseable {
  static class Bean {
    public int number = 1;
  }

  @Override
  public Void call() throws Exception {
    new ObjectMapper().writeValueAsString(new Bean());
    return null;
  }

  @Override
  public void close() throws Exception {
    TypeFactory.defaultInstance().clearCache();
  }
}
