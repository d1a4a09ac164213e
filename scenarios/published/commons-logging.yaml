# A shared Commons Logging keeps a factory for each context loader.
# Reported in the documentation of ServletContextCleaner, in Commons Logging 1.1.
matrix:
  VERSION: [1.0.4, 1.1.1]
target:
  reload:
    shared: commons-logging:commons-logging:$VERSION
    driver: drivers/UseCommonsLogging.java
