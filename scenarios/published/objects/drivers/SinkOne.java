import reactor.core.publisher.Sinks;

/** Subscribes to a sink that has no value yet, and cancels. */
public class SinkOne implements Runnable {
  private final Sinks.One<Integer> sink = Sinks.one();

  @Override
  public void run() {
    sink.asMono().subscribe().dispose();
  }
}
