# A shared Commons Pool leaves the cancelled evictor of each closed pool in its timer's queue.
# Reported in POOL-337.
matrix:
  VERSION: [2.5.0, 2.6.0]
target:
  reload:
    shared: org.apache.commons:commons-pool2:$VERSION
    shared_driver: drivers/SharedPool.java
    driver: drivers/UsePool.java
