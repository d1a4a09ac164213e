# Has Quarkus's dev mode restart the application, and checks that its old loaders go.
name: "{{name}}"
env:
  QUARKUS_HTTP_HOST: 127.0.0.1
  QUARKUS_HTTP_PORT: {{port}}
target:
  name: application
{{#uses_maven}}
  launch: {{maven}} --batch-mode quarkus:dev -Ddebug=false -Dquarkus.analytics.disabled=true
{{/uses_maven}}
{{#uses_gradle}}
  launch: {{gradle}} --no-daemon --console=plain quarkusDev -Ddebug=false -Dquarkus.analytics.disabled=true
{{/uses_gradle}}
  ready:
    log: Installed features
    fail_on: Failed to start quarkus
    timeout: 10m
loop:
  run: {send: s}                # the console's key for a restart
  until:
    log: Live reload total time
    fail_on: Failed to start quarkus
{{#is_web_app}}
  after: curl -sS -o /dev/null http://127.0.0.1:$QUARKUS_HTTP_PORT/   # many leaks need a request
{{/is_web_app}}
  iterations: 30                # or, for the night: duration: 8h
