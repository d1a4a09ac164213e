# Repeats a task in one sbt, and checks that the loaders of earlier ones go. A task that forks
# cannot leak here.
name: "{{name}}"
target:
  name: sbt
  launch: sbt -Dsbt.color=false -Dsbt.supershell=false -Dsbt.server.forcestart=true shell
  ready: {log: started sbt server, fail_on: Project loading failed, timeout: 10m}
loop:
  run:
    send: {{#has_tests}}test{{/has_tests}}{{^has_tests}}run{{/has_tests}}
  until: {log: '\[success\] Total time', fail_on: '\[error\] Total time', timeout: 30m}
  iterations: 30                # or, for the night: duration: 8h
