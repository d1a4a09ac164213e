import io.reactivex.Observer;
import io.reactivex.disposables.Disposable;
import io.reactivex.subjects.PublishSubject;

/** Sends items through a replay of the last one, and keeps the handle of an observer that left. */
public class Replay implements Runnable {
  private final PublishSubject<Object> prices = PublishSubject.create();
  private final Display display = new Display();

  /** Lets the observer see one item before it leaves. */
  public Replay() {
    prices.replay(1).autoConnect().subscribe(display);
    prices.onNext("first");
    display.subscription.dispose();
  }

  @Override
  public void run() {
    prices.onNext(new int[] {1, 2});
  }

  private static final class Display implements Observer<Object> {
    private Disposable subscription;

    @Override
    public void onSubscribe(Disposable subscription) {
      this.subscription = subscription;
    }

    @Override
    public void onNext(Object price) {}

    @Override
    public void onError(Throwable error) {}

    @Override
    public void onComplete() {}
  }
}
