# Reloads a web app in a Tomcat that runs already, and checks that its old loaders go.
name: "{{name}}"
env:
  TOMCAT: http://127.0.0.1:8080
  APP: /{{name}}
  # Export TOMCAT_USER=name:password, for a user with the role manager-script.
target:
  match: org\.apache\.catalina\.startup\.Bootstrap
loop:
  # The manager reports a failure with status 200, so its answer is checked.
  run: curl -sS -H Accept-Language:en -u "$TOMCAT_USER" "$TOMCAT/manager/text/reload?path=$APP" | tee /dev/stderr | grep -q ^OK
  after: curl -fsS -o /dev/null "$TOMCAT$APP/"    # many leaks need a request
  iterations: 30                # or, for the night: duration: 8h
