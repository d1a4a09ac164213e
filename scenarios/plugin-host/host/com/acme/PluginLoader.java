package com.acme;

import java.net.URL;
import java.net.URLClassLoader;

/** Loads one generation of the plugin. */
final class PluginLoader extends URLClassLoader {
  PluginLoader(URL jar) {
    super(new URL[] {jar}, Host.class.getClassLoader());
  }
}
