# Has Spring Boot's devtools restart the application, and checks that its old loaders go.
name: "{{name}}"
env:
  SERVER_ADDRESS: 127.0.0.1
  SERVER_PORT: {{port}}
  SPRING_DEVTOOLS_LIVERELOAD_ENABLED: false
  SPRING_DEVTOOLS_RESTART_TRIGGERFILE: .leakloop-restart
{{#uses_maven}}
  TRIGGER: target/classes/.leakloop-restart
{{/uses_maven}}
{{#uses_gradle}}
  TRIGGER: build/classes/java/main/.leakloop-restart
setup: mkdir -p build/classes/java/main   # devtools watches only folders that exist at its start
{{/uses_gradle}}
teardown: rm -f "$TRIGGER" "$TRIGGER.txt"
target:
  name: application
{{#uses_maven}}
  launch: {{maven}} --batch-mode spring-boot:run
{{/uses_maven}}
{{#uses_gradle}}
  launch: {{gradle}} --no-daemon --console=plain bootRun
{{/uses_gradle}}
  ready: &started
    log: Started \S+ in
    fail_on: APPLICATION FAILED TO START|Application run failed
    timeout: 10m
loop:
  # devtools restarts when the trigger changes, provided that some other file has changed too.
  run: date +%s%N | tee "$TRIGGER.txt" >"$TRIGGER"
  until: *started
{{#is_web_app}}
  after: curl -sS -o /dev/null http://127.0.0.1:$SERVER_PORT/   # many leaks need a request
{{/is_web_app}}
  iterations: 30                # or, for the night: duration: 8h
