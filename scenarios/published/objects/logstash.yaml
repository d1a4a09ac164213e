# Logstash's encoder keeps a buffer for each ThreadLocal until its thread dies, but the common pool
# of JDK 17 clears the ThreadLocals of threads that live on.
# Reported in logfellow/logstash-logback-encoder 722.
matrix:
  VERSION: [7.1.1, "7.2"]
target:
  repeat:
    jars:
      - net.logstash.logback:logstash-logback-encoder:$VERSION
      - ch.qos.logback:logback-classic:1.2.11
    driver: drivers/CommonPool.java
