# A shared BeanUtils keeps a cache for each context loader, whose values lead back to that loader.
# Reported in BEANUTILS-291.
matrix:
  VERSION: [1.7.0, 1.8.3]
target:
  reload:
    shared:
      - commons-beanutils:commons-beanutils:$VERSION
      - commons-logging:commons-logging:1.1.1
    driver: drivers/UseBeanUtils.java
