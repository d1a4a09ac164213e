# Netty asks the JDK to delete each temporary file on exit, and the JDK keeps every name.
# Reported in netty/netty 10351.
matrix:
  VERSION: [4.1.52.Final, 4.1.53.Final]
target:
  repeat:
    jars: io.netty:netty-codec-http:$VERSION
    driver: drivers/DiskAttributes.java
