# MySQL's driver starts a thread that its user must stop.
# Reported in mjiderhamn/classloader-leak-prevention 147.
matrix:
  CLEANUP: [without, with]
target:
  reload:
    jars: com.mysql:mysql-connector-j:8.0.33
    driver: drivers/UseMysql.java
