# JDK 8 and 11 remember each security provider that they have verified, so set JAVA_HOME to one of
# them. The way out is to put the provider on the host's side.
# Reported in bcgit/bc-java 1076.
matrix:
  SHARED: ["", "org.bouncycastle:bcprov-jdk15on:1.70"]
target:
  reload:
    jars: org.bouncycastle:bcprov-jdk15on:1.70
    shared: $SHARED
    driver: drivers/UseBouncyCastle.java
