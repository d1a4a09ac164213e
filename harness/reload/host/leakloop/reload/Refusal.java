package leakloop.reload;

/** Says why the host cannot use what it was given. For leakloop, that is bad input. */
final class Refusal extends Exception {
  private static final long serialVersionUID = 1;

  Refusal(String cause) {
    super(cause);
  }
}
