# A web app that never stops its background thread: each redeploy leaks a loader.
name: tomcat-leak
env: {MODE: leaky}
setup: ./tomcat.sh set-up
target:
  name: tomcat
  launch: ./tomcat.sh start
  ready: {log: Server startup}
loop:
  run: ./tomcat.sh redeploy
  after: ./tomcat.sh visit
  timeout: 2m
