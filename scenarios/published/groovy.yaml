# Groovy hangs its ClassInfo on the JDK's classes, unless a flag says otherwise.
# Reported in GROOVY-12142.
matrix:
  JAVA_TOOL_OPTIONS: [-Dgroovy.use.classvalue=true, -Dgroovy.use.classvalue=false]
target:
  reload:
    jars: org.apache.groovy:groovy:4.0.24
    driver: drivers/UseGroovy.java
