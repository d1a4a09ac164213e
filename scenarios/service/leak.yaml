# An order service that keeps every order in a static list: each request leaks one.
name: service-leak
env: {MODE: leaky}
setup: ./compile.sh
target:
  name: service
  launch: >-
    cd "$LEAKLOOP_OUT/work" &&
    "${JAVA_HOME:+$JAVA_HOME/bin/}java" -cp classes com.acme.OrderService port
  ready: {log: listening}
loop:
  # The range in brackets makes curl send 20 requests.
  run: curl -fsS --noproxy '*' "http://127.0.0.1:$(cat "$LEAKLOOP_OUT/work/port")/order?item=[1-20]"
  timeout: 1m
