package com.acme;

/** What the host knows of a plugin. */
public interface Plugin {
  void start();

  void stop();
}
