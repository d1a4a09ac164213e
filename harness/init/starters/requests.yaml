  ready:
    command: curl -s --noproxy '*' --max-time 5 -o /dev/null http://127.0.0.1:$PORT/   # any answer will do
    timeout: 5m
loop:
  # curl sends a request for each number in the brackets, and stops at the first HTTP error. No two
  # URLs are equal, so that a map which is keyed by them grows.
  run: >-
    curl -sS --fail --fail-early --noproxy '*' --max-time 60
    "http://127.0.0.1:$PORT$ENDPOINT?request=$LEAKLOOP_ITERATION-[1-$REQUESTS]" >/dev/null
  iterations: 30                # or, for the night: duration: 8h
