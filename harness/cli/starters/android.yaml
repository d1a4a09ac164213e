# Loops an Android build, and checks that its daemons let go of old class loaders.
name: "PROJECT"
target:
  - daemon: gradle
  - daemon: kotlin              # KSP 1 and the Kotlin compiler run here
    optional: true
loop:
  run: ./gradlew assembleDebug --rerun-tasks --no-build-cache --no-configuration-cache
  # before: {edit: app/src/main/java/com/example/MainActivity.kt}  # the file is put back
  iterations: 30                # or, for the night: duration: 8h
  on_failure: continue          # tolerate up to max_failures flaky builds
  max_failures: 3
