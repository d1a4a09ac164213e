# SQLite's native library keeps global references to its Java classes.
# Reported in xerial/sqlite-jdbc 267.
matrix:
  VERSION: [3.20.0, 3.21.0]
target:
  reload:
    jars: org.xerial:sqlite-jdbc:$VERSION
    driver: drivers/UseSqlite.java
