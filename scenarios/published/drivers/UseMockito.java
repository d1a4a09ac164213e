import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Field;
import java.util.Map;
import java.util.function.IntSupplier;
import org.mockito.Mockito;
import org.mockito.internal.configuration.plugins.Plugins;

/** Makes one inline mock. */
public class UseMockito implements Runnable, AutoCloseable {
  /** What is mocked. */
  public interface Price extends IntSupplier {}

  @Override
  public void run() {
    Price price = Mockito.mock(Price.class);
    Mockito.when(price.getAsInt()).thenReturn(3);
  }

  @Override
  public void close() throws Exception {
    if (!"yes".equals(System.getenv("CLEANS_UP"))) {
      return;
    }
    Object maker = field(Plugins.getMockMaker(), "inlineDelegateByteBuddyMockMaker");
    Object generator = field(field(maker, "bytecodeGenerator"), "bytecodeGenerator");
    ((Instrumentation) field(generator, "instrumentation"))
        .removeTransformer((ClassFileTransformer) generator);
    ((Map<?, ?>) internal("creation.bytebuddy.inject.MockMethodDispatcher", "DISPATCHERS")).clear();
    ((ThreadLocal<?>) internal("configuration.GlobalConfiguration", "GLOBAL_CONFIGURATION"))
        .remove();
    ((ThreadLocal<?>) internal("progress.ThreadSafeMockingProgress", "MOCKING_PROGRESS_PROVIDER"))
        .remove();
  }

  private static Object field(Object owner, String name) throws Exception {
    return read(owner.getClass().getDeclaredField(name), owner);
  }

  private static Object internal(String type, String name) throws Exception {
    return read(Class.forName("org.mockito.internal." + type).getDeclaredField(name), null);
  }

  private static Object read(Field field, Object owner) throws Exception {
    field.setAccessible(true);
    return field.get(owner);
  }
}
