# Micrometer listens to the collector's notifications, and had no way to stop.
# Reported in micrometer-metrics/micrometer 1349.
matrix:
  VERSION: [1.1.3, 1.1.4]
target:
  reload:
    jars:
      - io.micrometer:micrometer-core:$VERSION
      - org.slf4j:slf4j-api:1.7.7
    driver: drivers/UseMicrometer.java
