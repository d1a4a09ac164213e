# No project that leakloop knows was found here: fill in the two commands.
name: "{{name}}"
target:
  launch: java -jar server.jar  # or pid, pid_file or match, for a JVM that runs already
  ready: {log: started}         # a regex on its output; or port, http, command
loop:
  run: ./redeploy.sh
  iterations: 30                # or, for the night: duration: 8h
