# An observer that has left a bounded replay keeps its node, and so every later one.
# Fixed in ReactiveX/RxJava 6371.
matrix:
  VERSION: [2.2.5, 2.2.6]
target:
  repeat:
    jars: io.reactivex.rxjava2:rxjava:$VERSION
    driver: drivers/Replay.java
