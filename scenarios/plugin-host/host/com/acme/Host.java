package com.acme;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;

/** Reloads its plugin at each HTTP request. */
public final class Host {
  private static final List<Runnable> listeners = new ArrayList<>();
  private static PluginLoader loader;
  private static Plugin plugin;

  private Host() {}

  public static void addListener(Runnable listener) {
    listeners.add(listener);
  }

  public static void removeListener(Runnable listener) {
    listeners.remove(listener);
  }

  /** Takes the plugin's jar, and the file to write the port to. */
  public static void main(String[] arguments) throws IOException {
    Path jar = Paths.get(arguments[0]);
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/reload", exchange -> handle(exchange, jar));
    server.start();
    String port = Integer.toString(server.getAddress().getPort());
    Files.write(Paths.get(arguments[1]), port.getBytes(StandardCharsets.UTF_8));
    System.out.println("listening on port " + port);
  }

  private static void handle(HttpExchange exchange, Path jar) throws IOException {
    int status = 204;
    try {
      reload(jar);
    } catch (ReflectiveOperationException | OutOfMemoryError failure) {
      failure.printStackTrace();
      status = 500;
    }
    exchange.sendResponseHeaders(status, -1);
    exchange.close();
  }

  private static void reload(Path jar) throws IOException, ReflectiveOperationException {
    if (plugin != null) {
      plugin.stop();
      loader.close();
    }
    loader = new PluginLoader(jar.toUri().toURL());
    plugin = (Plugin) loader.loadClass("com.acme.greeter.Greeter").getConstructor().newInstance();
    plugin.start();
    listeners.forEach(Runnable::run);
  }
}
