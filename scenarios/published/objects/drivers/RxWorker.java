import io.reactivex.rxjava3.core.Scheduler;
import java.util.concurrent.TimeUnit;
import kotlinx.coroutines.Dispatchers;
import kotlinx.coroutines.rx3.RxSchedulerKt;

/** Disposes of a worker while its task is still far from due. */
public class RxWorker implements Runnable {
  @Override
  public void run() {
    Scheduler.Worker worker = RxSchedulerKt.asScheduler(Dispatchers.getDefault()).createWorker();
    worker.schedule(() -> {}, 1, TimeUnit.HOURS);
    worker.dispose();
  }
}
