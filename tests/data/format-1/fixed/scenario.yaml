name: plugin-fixed
env: {MODE: fixed}
setup: ./compile.sh
target:
  name: host
  launch: cd "$LEAKLOOP_OUT/work" && "${JAVA_HOME:+$JAVA_HOME/bin/}java" -cp host com.acme.Host plugin.jar port
  ready: {log: listening}
loop:
  run: curl -fsS --noproxy '*' "http://127.0.0.1:$(cat "$LEAKLOOP_OUT/work/port")/reload"
  timeout: 1m
  settle: 100ms
  iterations: 18
dir: .
