# A plain Java build, with an edit before each. It needs `gradle` 8 or 9 on the PATH.
name: gradle-plain
target: {daemon: gradle}
loop:
  before: {edit: src/main/java/com/acme/App.java}
  run: gradle assemble --offline
