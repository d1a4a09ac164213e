import java.util.concurrent.Callable;
import org.apache.commons.pool2.BasePooledObjectFactory;
import org.apache.commons.pool2.PooledObject;
import org.apache.commons.pool2.impl.DefaultPooledObject;
import org.apache.commons.pool2.impl.GenericObjectPool;

class UsePool implements Callable<Void>, AutoCloseable {
  private final GenericObjectPool<Object> pool = new GenericObjectPool<>(new Factory());

  static class Factory extends BasePooledObjectFactory<Object> {
    @Override
    public Object create() {
      return new Object();
    }

    @Override
    public PooledObject<Object> wrap(Object object) {
      return new DefaultPooledObject<>(object);
    }
  }

  @Override
  public Void call() throws Exception {
    pool.setTimeBetweenEvictionRunsMillis(3_600_000);
    pool.returnObject(pool.borrowObject());
    return null;
  }

  @Override
  public void close() throws Exception {
    pool.close();
  }
}
