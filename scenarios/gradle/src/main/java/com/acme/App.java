package com.acme;

/** Something to compile. */
public final class App {
  private App() {}

  public static void main(String[] arguments) {
    System.out.println("Hello");
  }
}
