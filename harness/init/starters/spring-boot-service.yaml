# Sends requests to the Spring Boot service, and checks that nothing piles up.
name: "{{name}}"
env:
  PORT: {{port}}
  ENDPOINT: /                   # set this to a path that does the service's real work
  REQUESTS: 200                 # in each iteration
setup: |
  set -e
{{#uses_maven}}
  {{maven}} --batch-mode --quiet package {{^has_boot_plugin}}spring-boot:repackage {{/has_boot_plugin}}-DskipTests
  jar=$(ls -t target/*.jar */target/*.jar 2>/dev/null | xargs -r -d '\n' grep -l BOOT-INF/ | head -n 1)
{{/uses_maven}}
{{#uses_gradle}}
  {{gradle}} --no-daemon --quiet bootJar
  jar=$(ls -t build/libs/*.jar */build/libs/*.jar 2>/dev/null | xargs -r -d '\n' grep -l BOOT-INF/ | head -n 1)
{{/uses_gradle}}
  cp "${jar:?the build made no jar that Spring Boot can run}" "$LEAKLOOP_OUT/service.jar"
target:
  name: service
  launch: >-
    exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" -jar "$LEAKLOOP_OUT/service.jar"
    --server.address=127.0.0.1 --server.port=$PORT
{{>requests}}
