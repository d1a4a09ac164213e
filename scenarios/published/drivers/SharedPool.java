import java.lang.reflect.Proxy;
import java.util.concurrent.Callable;
import org.apache.commons.pool2.PooledObjectFactory;
import org.apache.commons.pool2.impl.GenericObjectPool;

/** A pool of the host's own, which keeps the eviction timer running. */
class SharedPool implements Callable<Void> {
  private static GenericObjectPool<?> pool;

  @Override
  public Void call() throws Exception {
    Class<?>[] types = {PooledObjectFactory.class};
    Object unused = Proxy.newProxyInstance(getClass().getClassLoader(), types, (p, m, a) -> null);
    pool = new GenericObjectPool<>((PooledObjectFactory<?>) unused);
    pool.setTimeBetweenEvictionRunsMillis(3_600_000);
    return null;
  }
}
