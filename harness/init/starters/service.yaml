# Sends requests to the service in a runnable jar, and checks that nothing piles up.
name: "{{name}}"
env:
  HOST: 127.0.0.1               # if the service does not read these two, pass them on in "launch"
  PORT: {{port}}
  ENDPOINT: /                   # set this to a path that does the service's real work
  REQUESTS: 200                 # in each iteration
{{#uses_maven}}
setup: {{maven}} --batch-mode --quiet package -DskipTests
{{/uses_maven}}
{{#uses_gradle}}
setup: {{gradle}} --no-daemon --quiet assemble
{{/uses_gradle}}
{{^uses_maven}}
{{^uses_gradle}}
  JAR: {{runnable_jar}}{{^runnable_jar}}service.jar{{/runnable_jar}}
{{/uses_gradle}}
{{/uses_maven}}
target:
  name: service
{{#uses_maven}}
  launch: >-                    # the largest jar is likely the one that has the dependencies
    exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" -jar "$(ls -S target/*.jar */target/*.jar 2>/dev/null | head -n 1)"
{{/uses_maven}}
{{#uses_gradle}}
  launch: >-                    # the largest jar is likely the one that has the dependencies
    exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" -jar "$(ls -S build/libs/*.jar */build/libs/*.jar 2>/dev/null | head -n 1)"
{{/uses_gradle}}
{{^uses_maven}}
{{^uses_gradle}}
  launch: exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" -jar "$JAR"
{{/uses_gradle}}
{{/uses_maven}}
{{>requests}}
