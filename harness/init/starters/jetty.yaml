# Redeploys the WAR on a Jetty of this run's own, and checks that its old loaders go.
name: "{{name}}"
env:
  PORT: {{port}}
  JETTY: 12.1.4                 # Maven fetches it, unless JETTY_HOME names a Jetty 12
  EE: {{#javax}}ee8 {{/javax}}{{^javax}}ee10{{/javax}}                      # the version of Jakarta EE
setup: |
  set -e
  base=$LEAKLOOP_OUT/jetty
  mkdir -p "$base/webapps" "$base/home"
{{#uses_maven}}
  {{maven}} --batch-mode --quiet package -DskipTests
  cp "$(ls -t target/*.war */target/*.war 2>/dev/null | head -n 1)" "$base/webapps/root.war"
{{/uses_maven}}
{{#uses_gradle}}
  {{gradle}} --no-daemon --quiet war
  cp "$(ls -t build/libs/*.war */build/libs/*.war 2>/dev/null | head -n 1)" "$base/webapps/root.war"
{{/uses_gradle}}
  if [ -z "$JETTY_HOME" ]; then
    {{maven}} --batch-mode --quiet --non-recursive dependency:copy \
      -Dartifact=org.eclipse.jetty:jetty-home:$JETTY:tar.gz -DoutputDirectory="$base"
    tar -xf "$base"/jetty-home-*.tar.gz -C "$base/home" --strip-components 1
  fi
  cd "$base"
  "${JAVA_HOME:+$JAVA_HOME/bin/}java" -jar "${JETTY_HOME:-home}/start.jar" --add-modules=http,$EE-deploy,$EE-annotations,$EE-jsp
target:
  name: jetty
  launch: >-
    cd "$LEAKLOOP_OUT/jetty" && exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" -jar "${JETTY_HOME:-home}/start.jar"
    jetty.http.host=127.0.0.1 jetty.http.port=$PORT jetty.deploy.scanInterval=1
  ready: {log: Started oejs.Server@, fail_on: &failure Failed startup of context}
loop:
  # Jetty redeploys a WAR whose date has changed.
  run: touch -d "$LEAKLOOP_ITERATION minutes ago" "$LEAKLOOP_OUT/jetty/webapps/root.war"
  until: {log: 'Started \S+Context', fail_on: *failure}
  after: curl -sS -o /dev/null http://127.0.0.1:$PORT/   # many leaks need a request
  iterations: 30                # or, for the night: duration: 8h
