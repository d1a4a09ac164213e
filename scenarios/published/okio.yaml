# Okio starts a watchdog thread that never ends. After the fix, it ends when idle for 60 s.
# Reported in square/okio 107.
matrix:
  VERSION: [1.9.0, 1.10.0]
target:
  reload:
    jars: com.squareup.okio:okio:$VERSION
    driver: drivers/UseOkio.java
