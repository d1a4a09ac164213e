# A shared EL API caches the properties of each bean's class in a static map.
# Reported in jakartaee/expression-language 214.
matrix:
  VERSION: [4.0.0, 5.0.1]
target:
  reload:
    shared:
      - jakarta.el:jakarta.el-api:$VERSION
      - org.glassfish:jakarta.el:4.0.1
    driver: drivers/UseEl.java
