# A composite future of Vert.x stays a listener of the parts that it no longer waits for.
# Fixed in eclipse-vertx/vert.x 582d864.
matrix:
  VERSION: [4.5.4, 4.5.5]
target:
  repeat:
    jars: io.vertx:vertx-core:$VERSION
    driver: drivers/Composite.java
