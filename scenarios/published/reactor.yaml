# A shared Reactor keeps static exceptions, whose stack traces hold its first user for good. One
# loader is a leak only in the strict mode.
# Reported in reactor/reactor-core 1872.
matrix:
  VERSION: [3.2.11.RELEASE, 3.2.12.RELEASE]
target:
  reload:
    shared: io.projectreactor:reactor-core:$VERSION
    driver: drivers/UseReactor.java
loop: {warmup: 0}
assert:
  loaders: {mode: strict}
