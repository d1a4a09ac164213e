import java.util.concurrent.Callable;

class UseScala implements Callable<Void> {
  @Override
  public Void call() throws Exception {
    scala.reflect.ClassTag$.MODULE$.apply(String.class);
    return null;
  }
}
