# Builds the app in this folder with KSP before and after its fix. It needs `gradle` 8 on the PATH,
# and an Android SDK in ANDROID_HOME.
name: android-ksp
matrix:
  KSP_VERSION: [2.0.21-1.0.25, 2.0.21-1.0.26]
target:
  - daemon: gradle
  - daemon: kotlin
loop:
  run: gradle assembleDebug --no-configuration-cache --no-build-cache --rerun-tasks
  iterations: 15
  stop_on_leak: true
