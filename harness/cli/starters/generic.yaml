# No Gradle, Android, Maven or Tomcat project was found here: fill in the two commands.
name: "PROJECT"
target:
  launch: java -jar server.jar  # or pid, pid_file or match, for a JVM that runs already
  ready: {log: started}         # a regex on its output; or port, http, command
loop:
  run: ./redeploy.sh
  iterations: 30                # or, for the night: duration: 8h
