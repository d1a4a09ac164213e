import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.binder.jvm.JvmGcMetrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.concurrent.Callable;

class UseMicrometer implements Callable<Void>, AutoCloseable {
  private final MeterRegistry registry = new SimpleMeterRegistry();
  private final MeterBinder metrics = new JvmGcMetrics();

  @Override
  public Void call() throws Exception {
    metrics.bindTo(registry);
    return null;
  }

  @Override
  public void close() throws Exception {
    if (metrics instanceof AutoCloseable) {
      ((AutoCloseable) metrics).close();
    }
    registry.close();
  }
}
