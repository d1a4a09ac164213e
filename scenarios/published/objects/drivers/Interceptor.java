import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.httpcomponents.MicrometerHttpClientInterceptor;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import org.apache.http.HttpException;
import org.apache.http.message.BasicHttpRequest;
import org.apache.http.protocol.BasicHttpContext;

/** Times a request that never gets a response. Nothing is sent. */
public class Interceptor implements Runnable {
  private final MicrometerHttpClientInterceptor metrics =
      new MicrometerHttpClientInterceptor(new SimpleMeterRegistry(), Tags.empty(), false);

  @Override
  public void run() {
    try {
      metrics
          .getRequestInterceptor()
          .process(new BasicHttpRequest("GET", "/"), new BasicHttpContext());
    } catch (HttpException | IOException error) {
      throw new IllegalStateException(error);
    }
  }
}
