# The same web app, now stopping its thread when it is undeployed.
name: tomcat-fixed
env: {MODE: fixed}
setup: ./tomcat.sh set-up
target:
  name: tomcat
  launch: ./tomcat.sh start
  ready: {log: Server startup}
loop:
  run: ./tomcat.sh redeploy
  after: ./tomcat.sh visit
  timeout: 2m
