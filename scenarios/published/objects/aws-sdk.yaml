# The AWS SDK's reaper of idle connections keeps the pool of each client that is not closed.
# Fixed in aws/aws-sdk-java-v2 4087.
matrix:
  VERSION: [2.20.80, 2.20.90]
target:
  repeat:
    jars: software.amazon.awssdk:apache-client:$VERSION
    driver: drivers/Reaper.java
