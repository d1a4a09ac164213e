# Netty leaves its map of FastThreadLocals on the host's threads, unless its user removes it.
# Reported in netty/netty 6891.
matrix:
  CLEANUP: [without, with]
target:
  reload:
    jars: io.netty:netty-common:4.1.100.Final
    driver: drivers/UseNetty.java
