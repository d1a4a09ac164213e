# Loops assembleDebug for a night. Copy this file into your project, or give its folder:
#   leakloop run overnight.yaml --set dir=/path/to/project
name: android-overnight
target:
  - daemon: gradle
  - daemon: kotlin
    optional: true
loop:
  run: ./gradlew assembleDebug --no-configuration-cache --no-build-cache --rerun-tasks
  duration: 8h
  stop_on_leak: true
  on_failure: continue
  max_failures: 5
