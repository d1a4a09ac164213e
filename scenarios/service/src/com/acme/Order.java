package com.acme;

/** What a customer has ordered. */
final class Order {
  final String item;
  final byte[] invoice = new byte[4096];

  Order(String item) {
    this.item = item;
  }
}
