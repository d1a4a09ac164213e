# A Quartz scheduler has threads of its own. The second cell shuts it down.
# Reported in psi-probe/psi-probe 1089.
matrix:
  CLEANS_UP: ["no", "yes"]
target:
  reload:
    jars: org.quartz-scheduler:quartz:2.3.2
    driver: drivers/UseQuartz.java
