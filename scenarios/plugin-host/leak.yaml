# A plugin that leaves its listener with the host: each reload leaks a loader.
name: plugin-leak
env: {MODE: leaky}
setup: ./compile.sh
target:
  name: host
  launch: >-
    cd "$LEAKLOOP_OUT/work" &&
    "${JAVA_HOME:+$JAVA_HOME/bin/}java" -cp host com.acme.Host plugin.jar port
  ready: {log: listening}
loop:
  run: curl -fsS --noproxy '*' "http://127.0.0.1:$(cat "$LEAKLOOP_OUT/work/port")/reload"
  timeout: 1m
  confirm: 5s  # The default of 90 s is for real hosts, whose idle threads may end after a minute.
