# Loops a Gradle build, and checks that its daemons let go of old class loaders.
name: "PROJECT"
target:
  - daemon: gradle
    # max_metaspace: 384m       # fail fast, in a daemon of this run's own
  - daemon: kotlin
    optional: true              # judged only if the build uses one
loop:
  run: ./gradlew assemble --rerun-tasks --no-build-cache --no-configuration-cache
  # before: {edit: build.gradle}  # some leaks need a changed input; the file is put back
  iterations: 30                # or, for the night: duration: 8h
