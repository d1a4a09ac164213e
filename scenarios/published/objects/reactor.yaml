# Reactor's sink of one value keeps the subscribers that have cancelled.
# Reported in reactor/reactor-core 3001.
matrix:
  VERSION: [3.4.16, 3.4.17]
target:
  repeat:
    jars: io.projectreactor:reactor-core:$VERSION
    driver: drivers/SinkOne.java
