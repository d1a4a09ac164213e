import org.mockito.Mockito;

/** Makes two mocks that refer to each other, and drops them. */
public class Inline implements Runnable {
  /** Mocks of it remember each other as the arguments of their calls. */
  public static class Party {
    public void meet(Object other) {}
  }

  @Override
  public void run() {
    Party one = Mockito.mock(Party.class);
    Party other = Mockito.mock(Party.class);
    one.meet(other);
    other.meet(one);
  }
}
