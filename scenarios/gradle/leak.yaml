# A plugin whose tool leaves a ThreadLocal behind: each build leaks a loader.
name: gradle-leak
target: {daemon: gradle}
loop:
  run: gradle assemble --offline -Ptool=leaky
