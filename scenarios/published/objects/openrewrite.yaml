# OpenRewrite shares white space through a WeakHashMap whose values refer to their keys.
# Fixed in openrewrite/rewrite 3368.
matrix:
  VERSION: [8.1.2, 8.1.6]
target:
  repeat:
    jars: org.openrewrite:rewrite-json:$VERSION
    driver: drivers/Whitespace.java
