import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.LoggingEvent;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import net.logstash.logback.encoder.LogstashEncoder;

/** Encodes a line of the log on a thread of the common pool. */
public class CommonPool implements Runnable {
  private final LoggerContext context = new LoggerContext();
  private final LogstashEncoder encoder = new LogstashEncoder();

  /** Starts the encoder that all calls share. */
  public CommonPool() {
    encoder.setContext(context);
    encoder.start();
  }

  @Override
  public void run() {
    LoggingEvent event =
        new LoggingEvent("shop", context.getLogger("shop"), Level.INFO, "sold", null, null);
    CompletableFuture<byte[]> line = new CompletableFuture<>();
    ForkJoinPool.commonPool().execute(() -> line.complete(encoder.encode(event)));
    line.join();
  }
}
