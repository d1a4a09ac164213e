package leakloop;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.security.CodeSigner;
import java.security.CodeSource;

/** Loads once more the classes that a test's own loader has, apart from the JDK's. */
final class OwnLoader extends URLClassLoader {
  private static final ClassLoader OF_JDK = ClassLoader.getSystemClassLoader().getParent();

  private final String[] shared;

  private OwnLoader(ClassLoader host, String[] shared) {
    super(new URL[0], host);
    this.shared = shared.clone();
  }

  /** Runs the code in a new loader, and returns that loader closed. */
  static ClassLoader afterRunning(Class<? extends Runnable> code, String... shared) {
    Thread thread = Thread.currentThread();
    ClassLoader context = thread.getContextClassLoader();
    try (OwnLoader loader = new OwnLoader(code.getClassLoader(), shared)) {
      Class<?> copy = loader.loadClass(code.getName());
      if (copy == code) {
        throw new IllegalArgumentException(code.getName() + " is shared, so it is never unloaded.");
      }
      thread.setContextClassLoader(loader);
      run(copy);
      return loader;
    } catch (NoSuchMethodException e) {
      throw new IllegalArgumentException(
          code.getName() + " needs a constructor that takes nothing. Make a nested class static.");
    } catch (ClassNotFoundException e) {
      throw new IllegalArgumentException(
          code.getName() + " has no class file. Give a class, and not a lambda.");
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      Throwable cause = e instanceof InvocationTargetException ? e.getCause() : e;
      throw new IllegalStateException(code.getName() + " failed: " + cause, cause);
    } finally {
      thread.setContextClassLoader(context);
    }
  }

  private static void run(Class<?> code) throws Exception {
    Constructor<?> constructor = code.getDeclaredConstructor();
    constructor.setAccessible(true);
    Object instance = constructor.newInstance();
    ((Runnable) instance).run();
    if (instance instanceof AutoCloseable) {
      ((AutoCloseable) instance).close();
    }
  }

  @Override
  protected synchronized Class<?> loadClass(String name, boolean resolves)
      throws ClassNotFoundException {
    Class<?> loaded = findLoadedClass(name);
    if (loaded != null) {
      return loaded;
    }
    String file = name.replace('.', '/') + ".class";
    URL url = getParent().getResource(file);
    if (url == null || isShared(name) || url.getProtocol().equals("jrt") || isOfJdk(file)) {
      return getParent().loadClass(name);
    }
    try {
      byte[] bytes = bytesOf(url);
      return defineClass(name, bytes, 0, bytes.length, sourceOf(url, file));
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }

  // From Java 9 on, that loader also finds the classes of the application's own modules.
  private static boolean isOfJdk(String file) {
    return System.getProperty("java.specification.version").startsWith("1.")
        && OF_JDK.getResource(file) != null;
  }

  // The probes of a coverage tool are part of each class, and report to their one agent.
  private boolean isShared(String name) {
    for (String prefix : shared) {
      if (name.equals(prefix) || name.startsWith(prefix + ".") || name.startsWith(prefix + "$")) {
        return true;
      }
    }
    return name.startsWith("org.jacoco.") || name.startsWith("com.intellij.rt.");
  }

  // A dump tells by this where the class file lies, and so the line.
  private static CodeSource sourceOf(URL url, String file) throws IOException {
    String root = url.toString();
    for (int parts = file.split("/").length; parts > 0; parts--) {
      root = root.substring(0, root.lastIndexOf('/'));
    }
    root = root.endsWith("!") ? root.substring("jar:".length(), root.length() - 1) : root + "/";
    return new CodeSource(URI.create(root).toURL(), (CodeSigner[]) null);
  }

  private static byte[] bytesOf(URL url) throws IOException {
    try (InputStream in = url.openStream()) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      byte[] buffer = new byte[8192];
      for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
        bytes.write(buffer, 0, count);
      }
      return bytes.toByteArray();
    }
  }
}
