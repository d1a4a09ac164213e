import io.smallrye.mutiny.Uni;

/** Awaits a remembered item that is out of date each time. */
public class Memoize implements Runnable {
  private final Uni<Integer> remembered =
      Uni.createFrom().item(() -> 1).memoize().until(() -> true);

  @Override
  public void run() {
    remembered.await().indefinitely();
  }
}
