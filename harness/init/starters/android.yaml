# Loops an Android build, and checks that its daemons let go of old class loaders.
name: "{{name}}"
target:
  - daemon: gradle
  - daemon: kotlin              # KSP 1 and the Kotlin compiler run here
    optional: true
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
  run: {{gradle}} assembleDebug --rerun-tasks --no-build-cache --no-configuration-cache
  iterations: 30                # or, for the night: duration: 8h
  on_failure: continue          # tolerate up to max_failures flaky builds
  max_failures: 3
