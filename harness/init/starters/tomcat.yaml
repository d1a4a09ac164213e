# Redeploys the WAR on a Tomcat of this run's own, and checks that its old loaders go.
name: "{{name}}"
env:
  PORT: {{port}}
  # Maven fetches this Tomcat, unless CATALINA_HOME names one.
  TOMCAT: {{#javax}}9.0.104{{/javax}}{{^javax}}10.1.49{{/javax}}
setup: |
  set -e
  base=$LEAKLOOP_OUT/tomcat
  mkdir -p "$base/conf" "$base/webapps" "$base/temp"
{{#uses_maven}}
  {{maven}} --batch-mode --quiet package -DskipTests
  cp "$(ls -t target/*.war */target/*.war 2>/dev/null | head -n 1)" "$base/webapps/ROOT.war"
{{/uses_maven}}
{{#uses_gradle}}
  {{gradle}} --no-daemon --quiet war
  cp "$(ls -t build/libs/*.war */build/libs/*.war 2>/dev/null | head -n 1)" "$base/webapps/ROOT.war"
{{/uses_gradle}}
  if [ -n "$CATALINA_HOME" ]; then
    # It sets up JSPs and static files. Debian has it in etc, or with tomcat10-common alone not at all.
    find -L "$CATALINA_HOME" -maxdepth 2 -name web.xml -exec cp {} "$base/conf" ';'
  else
    {{maven}} --batch-mode --quiet --non-recursive dependency:copy \
      -Dartifact=org.apache.tomcat:tomcat:$TOMCAT:tar.gz -DoutputDirectory="$base"
    tar -xf "$base"/tomcat-*.tar.gz -C "$base" --strip-components 1 --exclude '*/webapps'
  fi
  cat >"$base/conf/server.xml" <<XML
  <Server port="-1">
    <Listener className="org.apache.catalina.core.JreMemoryLeakPreventionListener"/>
    <Listener className="org.apache.catalina.core.ThreadLocalLeakPreventionListener"/>
    <Service name="Catalina">
      <Connector address="127.0.0.1" port="$PORT"/>
      <Engine name="Catalina" defaultHost="localhost" backgroundProcessorDelay="1">
        <Host name="localhost" appBase="webapps"/>
      </Engine>
    </Service>
  </Server>
  XML
target:
  name: tomcat
  launch: CATALINA_BASE=$LEAKLOOP_OUT/tomcat exec "${CATALINA_HOME:-$LEAKLOOP_OUT/tomcat}/bin/catalina.sh" run
  jvm_args: -Duser.language=en  # Tomcat translates the lines that are waited for.
  ready: {log: Server startup, fail_on: &failure startup failed|Error deploying|Failed to initialize}
loop:
  # Tomcat redeploys a WAR whose date has changed.
  run: touch -d "$LEAKLOOP_ITERATION minutes ago" "$LEAKLOOP_OUT/tomcat/webapps/ROOT.war"
  until: {log: Deployment of .* has finished|Reloading Context .* is completed, fail_on: *failure}
  after: curl -sS -o /dev/null http://127.0.0.1:$PORT/   # many leaks need a request
  iterations: 30                # or, for the night: duration: 8h
