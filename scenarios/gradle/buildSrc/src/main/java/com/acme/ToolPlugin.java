package com.acme;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import org.gradle.api.GradleException;
import org.gradle.api.Plugin;
import org.gradle.api.Project;

/** Runs a tool in a loader of its own in each build, as many plugins do. */
public final class ToolPlugin implements Plugin<Project> {
  @Override
  public void apply(Project project) {
    boolean cleansUp = "fixed".equals(project.property("tool"));
    URL[] jar = {Tool.class.getProtectionDomain().getCodeSource().getLocation()};
    try (URLClassLoader loader = new URLClassLoader(jar, null)) {
      loader.loadClass(Tool.class.getName()).getMethod("run", boolean.class).invoke(null, cleansUp);
    } catch (IOException | ReflectiveOperationException failure) {
      throw new GradleException("The tool failed", failure);
    }
  }
}
