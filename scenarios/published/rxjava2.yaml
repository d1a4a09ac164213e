# RxJava 2 starts threads for its schedulers, which its user must stop.
# Reported in ReactiveX/RxJava 6973.
matrix:
  CLEANUP: [without, with]
target:
  reload:
    jars: io.reactivex.rxjava2:rxjava:2.2.21
    driver: drivers/UseRxJava2.java
