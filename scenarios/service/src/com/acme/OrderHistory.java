package com.acme;

import java.util.ArrayList;
import java.util.List;

/** Remembers every order, for as long as the service runs. */
final class OrderHistory {
  private static final List<Order> orders = new ArrayList<>();

  private OrderHistory() {}

  static void record(Order order) {
    orders.add(order);
  }
}
