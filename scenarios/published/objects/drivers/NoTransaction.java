import org.springframework.transaction.NoTransactionException;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import reactor.core.publisher.Mono;

/** Asks for a transaction where there is none, behind a checkpoint that names the request. */
public class NoTransaction implements Runnable {
  private long requests;

  @Override
  public void run() {
    TransactionSynchronizationManager.forCurrentTransaction()
        .checkpoint("request " + ++requests)
        .onErrorResume(NoTransactionException.class, error -> Mono.empty())
        .block();
  }
}
