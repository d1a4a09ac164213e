package com.acme.greeter;

import com.acme.Host;
import com.acme.Plugin;

/** Listens to the host. Unless MODE is "fixed", it forgets to stop listening. */
public final class Greeter implements Plugin, Runnable {
  private final int[] greetings = new int[8192];

  @Override
  public void start() {
    Host.addListener(this);
  }

  @Override
  public void stop() {
    if ("fixed".equals(System.getenv("MODE"))) {
      Host.removeListener(this);
    }
  }

  @Override
  public void run() {
    greetings[0]++;
  }
}
