# Loads the library in a fresh class loader again and again, and checks that the old ones go.
name: "{{name}}"
{{>library-setup}}
target:
  reload:
{{>library-jars}}
    # Without a driver, the classes are only initialized. A driver uses the library as its users
    # would: it has a main method, or is a Callable or a Runnable. If it is AutoCloseable, that is
    # its shutdown.
    # driver: Use.java
loop:
  iterations: 30
