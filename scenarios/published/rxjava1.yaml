# RxJava 1 starts threads for its schedulers, which its user must stop.
# Reported in ReactiveX/RxJava 1730.
matrix:
  CLEANUP: [without, with]
target:
  reload:
    jars: io.reactivex:rxjava:1.3.8
    driver: drivers/UseRxJava1.java
