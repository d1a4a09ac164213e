import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.concurrent.Callable;

/** The host's own mapper, which every generation uses. */
public class SharedMapper implements Callable<Void> {
  public static ObjectMapper mapper;

  @Override
  public Void call() throws Exception {
    mapper = new ObjectMapper();
    return null;
  }
}
