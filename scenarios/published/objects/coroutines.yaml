# A dispatcher that serves as an Rx scheduler keeps the delayed tasks of a disposed worker.
# Reported in Kotlin/kotlinx.coroutines 4615.
matrix:
  VERSION: [1.10.2, 1.11.0]
target:
  repeat:
    jars: org.jetbrains.kotlinx:kotlinx-coroutines-rx3:$VERSION
    driver: drivers/RxWorker.java
