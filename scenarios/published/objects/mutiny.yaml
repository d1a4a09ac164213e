# A memoized Uni keeps each subscriber that has waited for it.
# Reported in smallrye/smallrye-mutiny 1988.
matrix:
  VERSION: [3.0.0, 3.0.1]
target:
  repeat:
    jars: io.smallrye.reactive:mutiny:$VERSION
    driver: drivers/Memoize.java
