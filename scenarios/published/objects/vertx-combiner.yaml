# Each executor of a Vert.x pool takes a FastThreadLocal, so an array of the thread lengthens.
# Fixed in eclipse-vertx/vert.x c03726e.
matrix:
  VERSION: [4.5.1, 4.5.2]
target:
  repeat:
    jars: io.vertx:vertx-core:$VERSION
    driver: drivers/Combiner.java
