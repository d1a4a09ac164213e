package com.acme;

import java.util.ArrayDeque;
import java.util.Deque;

/** The fix for OrderHistory: it remembers only the latest orders. */
final class RecentOrders {
  private static final int LIMIT = 50;
  private static final Deque<Order> orders = new ArrayDeque<>();

  private RecentOrders() {}

  static void record(Order order) {
    orders.addLast(order);
    if (orders.size() > LIMIT) {
      orders.removeFirst();
    }
  }
}
