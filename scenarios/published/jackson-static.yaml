# A shared Jackson keeps 48 classes in a static cache that nothing can clear.
# Reported in FasterXML/jackson-databind 1363.
matrix:
  VERSION: [2.7.6, 2.9.4]
target:
  reload:
    shared: com.fasterxml.jackson.core:jackson-databind:$VERSION
    driver: drivers/UseJackson.java
