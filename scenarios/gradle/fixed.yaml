# The same plugin, with the ThreadLocal removed.
name: gradle-fixed
target: {daemon: gradle}
loop:
  run: gradle assemble --offline -Ptool=fixed
