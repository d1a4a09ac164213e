# HikariCP leaves its connections in a ThreadLocal of each thread that has borrowed one. These
# releases need JDK 8.
# Reported in brettwooldridge/HikariCP 148.
matrix:
  VERSION: [2.0.1, 2.1.0]
target:
  reload:
    jars: com.zaxxer:HikariCP:$VERSION
    shared: com.h2database:h2:1.3.173
    shared_driver: drivers/SharedDatabase.java
    driver: drivers/UseHikari.java
