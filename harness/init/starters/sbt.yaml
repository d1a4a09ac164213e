# Repeats a task in one sbt, and checks that the loaders of earlier ones go. A task that forks
# cannot leak here.
name: "{{name}}"
target:
  name: sbt
  launch: sbt {{#sbt_2}}--server {{/sbt_2}}-Dsbt.color=false -Dsbt.supershell=false -Dsbt.server.forcestart=true shell
  ready: {log: started sbt server, fail_on: Project loading failed, timeout: 10m}
loop:
  run:
    send: {{#has_tests}}test{{#sbt_2}}Full{{/sbt_2}}{{/has_tests}}{{^has_tests}}run{{/has_tests}}
  until: {log: '\[success\] (Total|elapsed) time', fail_on: '\[error\] (Total|elapsed) time', timeout: 30m}
  iterations: 30                # or, for the night: duration: 8h
