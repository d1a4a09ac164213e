# Scala hangs a ClassTag on each of the JDK's classes that it is asked for.
# Reported in scala/scala 9276.
matrix:
  VERSION: [2.12.12, 2.12.13]
target:
  reload:
    jars: org.scala-lang:scala-library:$VERSION
    driver: drivers/UseScala.java
