import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.concurrent.Callable;

class UseSharedMapper implements Callable<Void>, AutoCloseable {
  private final ObjectMapper mapper = SharedMapper.mapper;

  static class Bean {
    public int number = 1;
  }

  @Override
  public Void call() throws Exception {
    mapper.readValue(mapper.writeValueAsString(new Bean()), Bean.class);
    return null;
  }

  @Override
  public void close() throws Exception {
    try {
      ObjectMapper.class.getMethod("clearCaches").invoke(mapper);
    } catch (NoSuchMethodException expected) {
      // The release before the fix has no such method.
    }
  }
}
