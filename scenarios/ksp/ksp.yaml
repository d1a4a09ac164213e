# KSP 1.0.25 leaks a loader in each build, and 1.0.26 has the fix. It needs `gradle` 8 on the PATH.
name: ksp
matrix:
  KSP_VERSION: [2.0.21-1.0.25, 2.0.21-1.0.26]
target:
  - daemon: gradle
  - daemon: kotlin
loop:
  run: gradle :app:kspKotlin --rerun --no-build-cache --no-configuration-cache
