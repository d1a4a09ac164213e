# Loops a Gradle build, and checks that its daemons let go of old class loaders.
name: "{{name}}"
target:
  - daemon: gradle
    # max_metaspace: 384m       # fail fast, in a daemon of this run's own
  - daemon: kotlin
    optional: true              # judged only if the build uses one
loop:
  # A change of the build logic gives the plugins new loaders, and many leaks need that.
{{#build_logic}}
  before:
    edit: {{build_logic}}       # the file is put back
{{/build_logic}}
{{^build_logic}}
  # This project has no buildSrc. To provoke them, add one with any class, and name its file here.
  # before: {edit: buildSrc/src/main/java/Versions.java}  # the file is put back
{{/build_logic}}
  run: {{gradle}} assemble --rerun-tasks --no-build-cache --no-configuration-cache
  iterations: 30                # or, for the night: duration: 8h
