# JNA starts a cleaner thread that never ends. After the fix, it ends when idle for 30 s.
# Reported in java-native-access/jna 1521.
matrix:
  VERSION: [5.13.0, 5.14.0]
target:
  reload:
    jars: net.java.dev.jna:jna:$VERSION
    driver: drivers/UseJna.java
