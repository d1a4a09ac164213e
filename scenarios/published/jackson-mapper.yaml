# A host's ObjectMapper keeps the classes that it has seen. The fix is a method that clears its
# caches.
# Reported in FasterXML/jackson-databind 4953.
matrix:
  VERSION: [2.18.2, 2.19.0]
target:
  reload:
    shared: com.fasterxml.jackson.core:jackson-databind:$VERSION
    shared_driver: drivers/SharedMapper.java
    driver: drivers/UseSharedMapper.java
