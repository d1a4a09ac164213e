# KSP 2.3.9 leaks whenever the build logic changes. It needs `gradle` 9 on the PATH.
name: ksp2
target: {daemon: gradle}
loop:
  before: {edit: buildSrc/src/main/java/Versions.java}
  run: gradle kspKotlin --rerun
