# Log4j's bridge to SLF4J fills a ThreadLocal, although a flag forbids it.
# Reported in apache/logging-log4j2 3819.
matrix:
  VERSION: [2.25.1, 2.25.2]
target:
  reload:
    jars:
      - org.apache.logging.log4j:log4j-to-slf4j:$VERSION
      - ch.qos.logback:logback-classic:1.5.18
    driver: drivers/UseLog4jBridge.java
  jvm_args: -Dlog4j2.enableThreadlocals=false
