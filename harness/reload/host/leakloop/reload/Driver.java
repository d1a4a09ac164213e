package leakloop.reload;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.concurrent.Callable;

/** The user's class that uses the library: a Callable, a Runnable, or one with a main method. */
final class Driver {
  private final Class<?> type;
  private final Method main; // Null for a Callable or a Runnable.
  private final Constructor<?> constructor; // Null if no instance is needed.

  /** Runs none of the driver's code yet. */
  Driver(String name, ClassLoader loader) throws Refusal {
    try {
      type = Class.forName(name, false, loader);
      boolean isTask = is(Callable.class) || is(Runnable.class);
      main = isTask ? null : findMain();
      boolean needsInstance =
          isTask || is(AutoCloseable.class) || !Modifier.isStatic(main.getModifiers());
      constructor = needsInstance ? type.getDeclaredConstructor() : null;
    } catch (ClassNotFoundException missing) {
      throw new Refusal(name + ": the driver is neither a .java file nor a class of the jars");
    } catch (NoSuchMethodException missing) {
      throw new Refusal(name + ": the driver needs a constructor without parameters");
    } catch (LinkageError unfit) {
      throw new Refusal(name + ": the driver cannot be loaded: " + unfit);
    }
  }

  private boolean is(Class<?> kind) {
    return kind.isAssignableFrom(type);
  }

  private Method findMain() throws Refusal {
    for (Class<?>[] parameters : new Class<?>[][] {{String[].class}, {}}) {
      try {
        return type.getDeclaredMethod("main", parameters);
      } catch (NoSuchMethodException expected) {
        // Since Java 25, a main method needs no parameter.
      }
    }
    throw new Refusal(
        type.getName() + ": a driver needs a main method, or must be a Callable or a Runnable");
  }

  /** Returns null for a driver that needs no instance. */
  Object make() throws Throwable {
    if (constructor == null) {
      return null;
    }
    try {
      constructor.setAccessible(true);
      return constructor.newInstance();
    } catch (InvocationTargetException wrapper) {
      throw wrapper.getCause();
    }
  }

  void call(Object instance) throws Throwable {
    if (main != null) {
      callMain(instance);
    } else if (instance instanceof Callable) {
      ((Callable<?>) instance).call();
    } else {
      ((Runnable) instance).run();
    }
  }

  private void callMain(Object instance) throws Throwable {
    try {
      main.setAccessible(true);
      Object[] noArguments = {new String[0]};
      main.invoke(instance, main.getParameterCount() == 0 ? new Object[0] : noArguments);
    } catch (InvocationTargetException wrapper) {
      throw wrapper.getCause();
    }
  }

  void useAndShutDown() throws Throwable {
    Object instance = make();
    call(instance);
    if (instance instanceof AutoCloseable) {
      ((AutoCloseable) instance).close();
    }
  }
}
