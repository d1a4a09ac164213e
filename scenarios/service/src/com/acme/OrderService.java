package com.acme;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;

/** Takes an order at each HTTP request. */
public final class OrderService {
  private static final boolean FIXED = "fixed".equals(System.getenv("MODE"));

  private OrderService() {}

  /** Takes the file to write the port to. */
  public static void main(String[] arguments) throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/order", OrderService::handle);
    server.start();
    String port = Integer.toString(server.getAddress().getPort());
    Files.write(Paths.get(arguments[0]), port.getBytes(StandardCharsets.UTF_8));
    System.out.println("listening on port " + port);
  }

  private static void handle(HttpExchange exchange) throws IOException {
    Order order = new Order(exchange.getRequestURI().getQuery());
    if (FIXED) {
      RecentOrders.record(order);
    } else {
      OrderHistory.record(order);
    }
    exchange.sendResponseHeaders(204, -1);
    exchange.close();
  }
}
