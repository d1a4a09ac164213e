# Spring throws one static exception again and again, and Reactor adds each checkpoint to it.
# Reported in spring-projects/spring-framework 34059.
matrix:
  VERSION: [6.2.0, 6.2.1]
target:
  repeat:
    jars:
      - org.springframework:spring-tx:$VERSION
      - io.projectreactor:reactor-core:3.7.0
    driver: drivers/NoTransaction.java
