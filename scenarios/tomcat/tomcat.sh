#!/bin/sh
# Drives a private instance of Debian's Tomcat 10, which lives in the run folder.
set -eu
export CATALINA_HOME="${CATALINA_HOME:-/usr/share/tomcat10}"
export CATALINA_BASE="$LEAKLOOP_OUT/tomcat"
manager="${TOMCAT_MANAGER:-/usr/share/tomcat10-admin/manager}"
bin="${JAVA_HOME:+$JAVA_HOME/bin/}"

set_up() {
  if [ ! -d "$manager" ]; then
    echo "Tomcat's manager is not in $manager: install tomcat10-admin" >&2
    exit 1
  fi
  umask 077
  mkdir -p "$CATALINA_BASE/conf/Catalina/localhost" "$CATALINA_BASE/webapps" \
    "$CATALINA_BASE/temp" "$CATALINA_BASE/war/WEB-INF/classes"
  cp conf/*.xml "$CATALINA_BASE/conf"
  "${bin}javac" -cp "$CATALINA_HOME/lib/servlet-api.jar" \
    -d "$CATALINA_BASE/war/WEB-INF/classes" app/com/acme/*.java
  cd "$CATALINA_BASE"
  "${bin}jar" cf shop.war -C war .
  cp shop.war webapps
  rm -rf webapps/manager
  cp -RL "$manager" webapps/manager
  password=$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')
  echo "user = leakloop:$password" >curlrc
  echo "<tomcat-users><user username='leakloop' password='$password' roles='manager-script'/>" \
    "</tomcat-users>" >conf/tomcat-users.xml
}

# Tomcat picks a free port, and names it in its log.
request() {
  path=$1
  shift
  if [ ! -s "$CATALINA_BASE/port" ]; then
    sed -n 's/.*http-nio-127.0.0.1-auto-[0-9]*-\([0-9]*\).*/\1/p' \
      "$LEAKLOOP_LOG" | head -n 1 >"$CATALINA_BASE/port"
  fi
  curl -fsS --noproxy '*' "$@" "http://127.0.0.1:$(cat "$CATALINA_BASE/port")$path"
}

case $1 in
  set-up) set_up ;;
  start)
    rm -f "$CATALINA_BASE/port"
    # Tomcat translates the lines that are waited for.
    CATALINA_OPTS="${CATALINA_OPTS:-} -Duser.language=en" exec "$CATALINA_HOME/bin/catalina.sh" run
    ;;
  redeploy)
    answer=$(request "/manager/text/deploy?path=/shop&update=true" \
      --config "$CATALINA_BASE/curlrc" --upload-file "$CATALINA_BASE/shop.war")
    echo "$answer"
    # The manager reports a failure with status 200.
    echo "$answer" | tail -n 1 | grep -q '^OK'
    ;;
  visit) request /shop/ ;;
esac
