import jakarta.el.BeanELResolver;
import jakarta.el.ELContext;
import jakarta.el.ELResolver;
import jakarta.el.FunctionMapper;
import jakarta.el.VariableMapper;
import java.beans.Introspector;

/** Reads a property of a bean, with a resolver of its own. */
public class UseEl extends ELContext implements Runnable, AutoCloseable {
  /** The bean. */
  public static class Order {
    public String getItem() {
      return "tea";
    }
  }

  @Override
  public void run() {
    new BeanELResolver().getValue(this, new Order(), "item");
  }

  @Override
  public void close() {
    Introspector.flushCaches();
  }

  @Override
  public ELResolver getELResolver() {
    return null;
  }

  @Override
  public FunctionMapper getFunctionMapper() {
    return null;
  }

  @Override
  public VariableMapper getVariableMapper() {
    return null;
  }
}
