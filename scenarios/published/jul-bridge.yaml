# SLF4J's bridge adds a handler to the JDK's root logger, which its user must remove.
# Reported in spring-projects/spring-boot 2324.
matrix:
  CLEANUP: [without, with]
target:
  reload:
    jars: org.slf4j:jul-to-slf4j:1.7.36
    shared_driver: drivers/SharedLogging.java
    driver: drivers/UseJulBridge.java
