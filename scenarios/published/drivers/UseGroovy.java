import groovy.lang.GroovyShell;
import java.beans.Introspector;
import java.util.concurrent.Callable;

class UseGroovy implements Callable<Void>, AutoCloseable {
  @Override
  public Void call() throws Exception {
    GroovyShell shell = new GroovyShell(getClass().getClassLoader());
    shell.evaluate("[1, 2].collect { it + 1 }.join('-').size()");
    shell.getClassLoader().close();
    return null;
  }

  @Override
  public void close() throws Exception {
    Introspector.flushCaches();
  }
}
