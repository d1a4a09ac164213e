# Micrometer keeps the timer of each request that gets no response.
# Fixed in micrometer-metrics/micrometer 1ceb131.
matrix:
  VERSION: [1.16.6, 1.16.7]
target:
  repeat:
    jars:
      - io.micrometer:micrometer-core:$VERSION
      - org.apache.httpcomponents:httpclient:4.5.14
    driver: drivers/Interceptor.java
