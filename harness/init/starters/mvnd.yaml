# Loops a Maven build in the Maven Daemon. Plain mvn starts a new JVM each time, and cannot leak
# from build to build.
name: "{{name}}"
setup: mvnd --quiet validate    # starts the daemon
teardown: mvnd --stop           # stops all of your mvnd daemons
target:
  match: classworlds.*Launcher$ # must fit exactly one JVM: see `leakloop jvms`
loop:
  run: mvnd --quiet package -DskipTests
  # before: {edit: pom.xml}     # some leaks need a changed input; the file is put back
  iterations: 30                # or, for the night: duration: 8h
assert:
  allow_idle: true              # mvnd reuses its plugins' loaders, so a build may load no class
