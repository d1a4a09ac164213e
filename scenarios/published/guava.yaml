# Guava's maps with weak keys start a thread that keeps its starter's loader.
# Reported in google/guava 92 and 382.
matrix:
  VERSION: [r09, 10.0.1]
target:
  reload:
    jars: com.google.guava:guava:$VERSION
    driver: drivers/UseGuava.java
